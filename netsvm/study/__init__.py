"""A study, from its config to its results: the plan, the steps, and two ways to run them."""
