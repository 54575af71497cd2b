"""Kernel machines whose weights are smooth on a gene network."""

__version__ = "0.1.0"
