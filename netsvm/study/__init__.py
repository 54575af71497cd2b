"""From a config to its results: the plan of tasks, the steps, and running them."""
