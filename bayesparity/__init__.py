"""Is a Python port of a Bayesian analysis the same as its R original?"""

__version__ = "0.1.0"
