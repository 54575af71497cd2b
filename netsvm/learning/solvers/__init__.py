"""The optimisers behind the losses: plain functions of arrays."""
