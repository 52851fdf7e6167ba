"""What to do about a machine in trouble, and what came of it."""
