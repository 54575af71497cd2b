"""Gene rankings, their ensembles and their stability."""
