"""A side as a model whose log density can be evaluated anywhere. All of this runs in the side's worker."""
