"""Matching the arguments on offer to the names that R code uses."""

import difflib
from collections.abc import Collection, Iterable


def plain(name: str) -> str:
    """The same for n.iter and n_iter, and for lambda and Python's lambda_."""
    return name.replace(".", "_").removesuffix("_")


def match_names(offered: Collection[str], own: Collection[str]) -> dict[str, str]:
    """For each argument that the code has a name for, that name. An exact match comes first."""
    matched = {name: name for name in offered if name in own}
    for name in offered:
        twins = (other for other in sorted(own) if plain(other) == plain(name) and other not in matched.values())
        if name not in matched and (twin := next(twins, None)):
            matched[name] = twin
    return matched


def suggestion(name: str, known: Iterable[str], what: str) -> str:
    known = sorted(known)
    if close := difflib.get_close_matches(name, known, 1):
        return f" Did you mean `{close[0]}`?"
    return f" Its {what} are {', '.join(known)}." if 0 < len(known) <= 20 else ""
