"""A plain function for each step. The Snakemake rules and `evaluate` call the same ones.

A step uses nothing but its arguments, and changes none of them.
"""
