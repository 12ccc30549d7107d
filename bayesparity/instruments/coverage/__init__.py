"""Which functions, branches and lines of a side ran."""
