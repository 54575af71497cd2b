"""How predictions are set against each kind of outcome."""
