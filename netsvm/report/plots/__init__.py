"""Each figure is drawn from one table alone, so that its TSV file can draw it again."""
