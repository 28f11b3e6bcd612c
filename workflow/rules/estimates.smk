rule invert_moments:
    """The method of moments."""
    input:
        moments=plan.path("{source}", "moments/{shard}"),
    output:
        plan.path("{source}", "estimates/moments.{shard}"),
    log:
        f"{LOGS}/invert_moments/{{source}}.{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=60,
    params:
        settings={},
        code=code("invert_moments"),
    script:
        "../../scripts/invert_moments.py"


rule solve_estimates:
    """The MLE, EM, synchronization or an oracle."""
    input:
        observations=plan.path("{source}", "observations"),
    output:
        plan.path("{source}", "estimates/{estimator}.{shard}"),
    log:
        f"{LOGS}/solve_estimates/{{source}}.{{estimator}}.{{shard}}.log",
    wildcard_constraints:
        estimator="(?!moments)[a-z_]+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=240,
    params:
        settings=lambda w: plan.solver(w.source, w.estimator, w.shard),
        code=code("solve_estimates"),
    script:
        "../../scripts/solve_estimates.py"
