"""R, live through rpy2."""
