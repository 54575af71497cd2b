"""Reading and writing, with one module for each kind of file."""
