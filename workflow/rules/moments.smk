rule estimate_moments:
    """Unbiased moments of one shard's trials."""
    input:
        observations=plan.path("{source}", "observations"),
    output:
        plan.path("{source}", "moments/{shard}"),
    log:
        f"{LOGS}/estimate_moments/{{source}}.{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=120,
    params:
        settings=lambda wildcards: plan.shard(wildcards.source, wildcards.shard),
        code=code("estimate_moments"),
    script:
        "../../scripts/estimate_moments.py"
