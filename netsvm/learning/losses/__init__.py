"""The losses. `table.py` lists them."""
