"""One module for each step, named as its Snakemake rule. netsvm/study/task.py says more."""
