rule plot_figure:
    """Draw a figure from its claims file. Nothing is computed here."""
    input:
        rules.check_claims.output,
    output:
        pdf=f"{FIGURES}/{{figure}}.pdf",
        png=f"{FIGURES}/{{figure}}.png",
        csv=f"{FIGURES}/{{figure}}.csv",
    log:
        f"{LOGS}/plot_figure/{{figure}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        kind=lambda wildcards: plan.kind(wildcards.figure),
        style=plan.config.style.model_dump(),
        code=lambda wildcards: code(f"plots/{plan.kind(wildcards.figure)}"),
    script:
        "../../scripts/plots/{params.kind}.py"
