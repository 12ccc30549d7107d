"""Finding the line at which a port departs from R, and the edit that brings it back."""
