"""Pairing two sides' outputs and finding their axes, once for all kinds."""
