"""Matrices with a row for each sample: expression, and whatever else is measured on them."""
