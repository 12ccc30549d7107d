"""Python code as a side."""
