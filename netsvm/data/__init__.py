"""Cohorts in memory: their scaling, pooling, shared patients, and checks on them."""
