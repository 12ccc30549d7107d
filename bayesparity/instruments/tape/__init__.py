"""The variate tape: recorded from R, and played to a Python port in place of its own random numbers."""
