rule generate_signal:
    """An experiment's signal: random, explicit or read from a file."""
    output:
        plan.path("{experiment}", "signal"),
    log:
        f"{LOGS}/generate_signal/{{experiment}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        settings=lambda wildcards: plan.signal(wildcards.experiment),
        files=lambda wildcards: plan.digests(wildcards.experiment),
        code=code("generate_signal"),
    script:
        "../../scripts/generate_signal.py"
