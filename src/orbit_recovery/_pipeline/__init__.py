"""The work of each workflow rule, free of Snakemake."""
