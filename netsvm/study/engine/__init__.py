"""What the Snakemake rules need: the names of results, their resources, and the job itself."""
