"""Summaries, Monte Carlo error and guarded quantile functions."""
