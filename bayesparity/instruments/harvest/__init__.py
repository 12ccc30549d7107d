"""What a script really does: its variables, and the first call of each of its functions."""
