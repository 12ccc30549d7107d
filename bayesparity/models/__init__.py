"""Conjugate updates and Gibbs regression."""
