"""Losses, kernels between samples, sources of features, the learners and the fitted model."""
