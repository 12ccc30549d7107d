"""Explaining a difference, one rule a function."""
