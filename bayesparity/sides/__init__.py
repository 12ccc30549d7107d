"""Calling one side of a comparison."""
