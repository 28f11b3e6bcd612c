# pip takes the package and its pins, since conda-forge has no snakemake. The paths are relative
# to .snakemake/conda/, where Snakemake builds the environment.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - pip:
      - -r ../../envs/requirements.txt
      - -e ../..
