"""From a file to rows of cells and matrices of numbers: the one table parser."""
