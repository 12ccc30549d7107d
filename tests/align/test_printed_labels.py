"""Digits and flags that are read as labels still have to agree."""

import numpy as np
import pytest

from bayesparity.align.printed import require_same_labels, with_printed_numbers
from bayesparity.core.values import Array, Record
from bayesparity.errors import SuiteError


def require(*texts):
    first, second = (with_printed_numbers(Record(("stdout",), (Array(np.array(text)),))) for text in texts)
    require_same_labels(first, second, ("R", "Python"))


@pytest.mark.parametrize(
    ("original", "right", "wrong"),
    [
        ("Beta(3, 9): 1", "Posterior Beta(3,9) = 1", "Beta(9, 3): 1"),
        ("best is m1, 0.7", "m1: 0.7", "best is m2, 0.7"),
        ("b[1]: 1\nb[2]: 2", "b[0]: 1\nb[1]: 2", "b[1]: 1\nb[3]: 2"),
        ("p < 0.05", "p below 0.05", "p > 0.05"),
        ("TRUE after 3", "True after 3", "False after 3"),
        (" 2.5% 97.5%\n  1.1   2.2", "[1.1 2.2]", "  5%  95%\n 1.1  2.2"),
        ("      w   m\n1 3.2kg 1.5", "       w    m\n0  3.2kg  1.5", "       w    m\n0  7.9kg  1.5"),
        ("20   1.5", "20    1.5", "30   1.5"),
    ],
)
def test_other_words_are_accepted_and_other_digits_refused(original, right, wrong):
    require(original, right)
    with pytest.raises(SuiteError, match="may be a result"):
        require(original, wrong)
