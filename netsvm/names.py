"""The names of the two tables that every cohort has."""

EXPRESSION = "expression"
CLINICAL = "clinical"
