"""Matrices that are counted from other data: mutations, sequences and graphs."""
