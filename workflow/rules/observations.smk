rule simulate_observations:
    """Every trial's observations, or the recipe for them where they are large."""
    input:
        unpack(lambda wildcards: plan.simulation_inputs(wildcards.experiment)),
    output:
        plan.path("{experiment}", "observations"),
    log:
        f"{LOGS}/simulate_observations/{{experiment}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=30,
    params:
        settings=lambda wildcards: plan.simulation(wildcards.experiment),
        code=code("simulate_observations"),
    script:
        "../../scripts/simulate_observations.py"


rule import_observations:
    """A user's observations, with their noise level."""
    input:
        file=lambda wildcards: plan.config.datasets[wildcards.dataset].file,
    output:
        plan.path("{dataset}", "observations"),
    log:
        f"{LOGS}/import_observations/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=60,
    params:
        settings=lambda wildcards: plan.dataset(wildcards.dataset),
        files=lambda wildcards: plan.digests(wildcards.dataset),
        code=code("import_observations"),
    script:
        "../../scripts/import_observations.py"
