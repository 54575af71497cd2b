"""Scoring new patients with a saved model."""
