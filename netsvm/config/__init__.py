"""The config's only definition. config/README.md explains each key.

The library's tables of kernels, selectors and formats are imported only when a value must be
checked against them, since Snakemake loads this package at every start.
"""
