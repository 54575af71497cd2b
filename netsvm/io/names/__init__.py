"""Recognising a gene or a sample under the names that different sources give it."""
