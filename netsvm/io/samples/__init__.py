"""The table of samples, and the outcomes in its columns."""
