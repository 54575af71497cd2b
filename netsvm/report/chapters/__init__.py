"""What the report says on each topic: its answer, and the exhibits behind it."""
