"""The config's only definition. config/README.md explains each key.

Losses, kernels, selectors and outcomes are checked against the library's own tables. Snakemake
loads this package at every start, so those tables must not import scikit-learn or Numba.
"""
