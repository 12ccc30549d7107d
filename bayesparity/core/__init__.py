"""What every layer shares: the language-neutral value, the contracts of a side and of a check, names and files."""
