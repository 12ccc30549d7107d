"""Parsing, scheduling and running suites."""
