"""What differs between two results and is not compared, which the scope of a pass must say."""

from collections.abc import Iterator

from bayesparity.align.order import relabelled, reordered
from bayesparity.align.outputs import RESULT, is_ignored
from bayesparity.align.printed import leniencies
from bayesparity.align.trees import is_text, leaves
from bayesparity.checks.values.facts import (
    OtherRowNumbers,
    OtherWords,
    Relabelled,
    Reordered,
    RowsWithRows,
    TextByLabel,
)
from bayesparity.core.check import Matching
from bayesparity.core.judgement import Fact
from bayesparity.core.values import Array, Value


def unseen(
    reference: Value, port: Value, matching: Matching, labels: tuple[str, str], by_chance: bool = False
) -> Iterator[Fact]:
    """Raises SuiteError for a ranking in another order, unless values may be in order `by_chance`."""
    names = []
    for name, error in reordered(reference, port, matching.rename, labels):
        if not is_ignored(name, matching.ignore):
            if error and not by_chance:
                raise error
            names.append(name or RESULT)
    words, renumbered = leniencies(reference, port)
    yield from [Reordered(tuple(names))] if names else ()
    yield from [Relabelled(labels, pairs)] if (pairs := tuple(relabelled(reference, port, matching.rename))) else ()
    yield from [OtherWords(labels, words)] if any(words) else ()
    yield from [TextByLabel()] if any(is_text(leaf) for _, _, leaf in leaves(reference)) else ()
    yield from [RowsWithRows()] if any(_is_square(leaf) for _, _, leaf in leaves(reference)) else ()
    yield from [OtherRowNumbers()] if renumbered else ()


def _is_square(array: Array) -> bool:
    return len(array.labels) > 1 and bool(array.labels[0]) and array.labels[0] == array.labels[1]
