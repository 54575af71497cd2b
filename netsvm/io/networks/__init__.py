"""Gene networks and gene sets."""
