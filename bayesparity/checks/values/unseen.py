"""What differs between two results and is not compared, which the scope of a pass must say."""

import re
from collections.abc import Iterator

from bayesparity.align.order import relabelled, reordered
from bayesparity.align.outputs import RESULT, is_ignored
from bayesparity.align.printed import STDOUT, leniencies
from bayesparity.align.trees import is_text, leaves
from bayesparity.checks.values.facts import (
    OtherRowNumbers,
    OtherWords,
    PairedByPlace,
    Relabelled,
    Reordered,
    RowsWithRows,
    TextByLabel,
)
from bayesparity.core.check import Matching
from bayesparity.core.judgement import Fact
from bayesparity.core.names import loose, names_for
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
    for label, mine, theirs in ((labels[0], reference, port), (labels[1], port, reference)):
        yield from [PairedByPlace(label, lone)] if (lone := tuple(_unused_labels(mine, theirs, matching))) else ()
    yield from [OtherWords(labels, words)] if any(words) else ()
    yield from [TextByLabel()] if any(is_text(leaf) for _, _, leaf in leaves(reference)) else ()
    yield from [RowsWithRows()] if any(_is_square(leaf) for _, _, leaf in leaves(reference)) else ()
    yield from [OtherRowNumbers()] if renumbered else ()


def _unused_labels(mine: Value, theirs: Value, matching: Matching) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The outputs whose labels the other side has nowhere, so that only their places can have paired the elements."""
    named = [text for _, name, leaf in leaves(theirs) for keys in ((name,), *leaf.labels) for text in keys or ()]
    words = {loose(word) for text in (*named, *matching.rename, *matching.rename.values()) for word in _words(text)}
    for _, name, leaf in leaves(mine):
        for keys in leaf.labels if STDOUT not in names_for(name) and not is_ignored(name, matching.ignore) else ():
            is_counter = keys and all(map(str.isdecimal, keys)) and sorted(map(int, keys)) == list(map(int, keys))
            if (
                keys
                and len(keys) > 1
                and not is_counter
                and words.isdisjoint(loose(w) for k in keys for w in _words(k))
            ):
                yield name or RESULT, keys


def _words(text: str) -> list[str]:
    return [text, *filter(None, re.split(r"[\[\],]", text)), *text.rsplit(".", 1)]


def _is_square(array: Array) -> bool:
    return len(array.labels) > 1 and bool(array.labels[0]) and array.labels[0] == array.labels[1]
