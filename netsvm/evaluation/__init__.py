"""Splits, nested cross-validation, metrics and comparisons."""
