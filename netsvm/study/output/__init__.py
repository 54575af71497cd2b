"""A run's `output` folder: which files go there, and how they are put in place."""
