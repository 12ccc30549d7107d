"""Generated inputs, and inputs made from earlier outputs."""
