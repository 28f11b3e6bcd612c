rule check_claims:
    """One figure's claims, and the values that it plots."""
    input:
        unpack(lambda wildcards: plan.claims_inputs(wildcards.figure)),
    output:
        f"{plan.results}/claims/{{figure}}.nc",
    log:
        f"{LOGS}/check_claims/{{figure}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=10,
    params:
        kind=lambda wildcards: plan.kind(wildcards.figure),
        settings=lambda wildcards: plan.claims(wildcards.figure),
        code=code_by_kind("check_claims", "claims"),
    script:
        "../../scripts/check_claims.py"


rule join_claims:
    """Every figure's claims in one table."""
    input:
        expand(rules.check_claims.output, figure=plan.config.chosen_figures),
    output:
        CLAIMS,
    log:
        f"{LOGS}/join_claims/all.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        figures=plan.config.chosen_figures,
        code=code("join_claims"),
    script:
        "../../scripts/join_claims.py"
