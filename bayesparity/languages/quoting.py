"""Users' code in the text of a note."""

_LONGEST_QUOTE = 70


def changed_again(argument: str) -> str:
    """The text of a note on a statement that may undo what an argument was given for."""
    return f"{{code}} changes `{argument}` again: an argument replaces only the first assignment."


def quote(code: str) -> str:
    first, *rest = code.strip().split("\n")
    cut = bool(rest) or len(first) > _LONGEST_QUOTE
    return f"`{first[:_LONGEST_QUOTE].rstrip()}{' ...' if cut else ''}`"
