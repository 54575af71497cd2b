"""One module for each step, named as its Snakemake rule. netsvm/pipeline/task.py says more."""
