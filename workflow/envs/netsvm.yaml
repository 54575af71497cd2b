# Steps run in the interpreter that runs Snakemake, since the workflow itself imports netsvm.
# This environment therefore only supplies the shell that the rules need.
channels:
  - conda-forge
dependencies:
  - bash
