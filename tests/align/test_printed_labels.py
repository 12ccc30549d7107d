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
        ("best model: A\nBF: 3", "Best model = A\nBayes factor: 3", "best model: B\nBF: 3"),
        ("The chain converged\n1", "1", "The chain never converged\n1"),
        ("p = 0.04, significant", "p: 0.04 significant", "p = 0.04, not significant"),
        ("mean: 1\nsd: 2\n3", "Posterior mean: 1\nPosterior sd: 2\n3", "Posterior sd: 1\nPosterior mean: 2\n3"),
        ("    m best\n1 1.5  yes", "     m best\n0  1.5  yes", "     m best\n0  1.5   no"),
        ("y = 1.2 - 0.35 x", "y: 1.2 - 0.35 x", "y = 1.2 + 0.35 x"),
        ("20   1.5", "20    1.5", "30   1.5"),
    ],
)
def test_other_words_are_accepted_and_other_digits_refused(original, right, wrong):
    require(original, right)
    with pytest.raises(SuiteError, match="may be a result"):
        require(original, wrong)


MATRIX = "     [,1] [,2] [,3]\n[1,]  1.5  2.5  3.5\n[2,]  4.5  5.5  6.5"
FRAME = "    m   s\n1 1.5 0.1\n2 2.5 0.2"


@pytest.mark.parametrize(
    ("original", "clear", "doubtful", "message"),
    [
        ("1  0.7\n\n0  0.2", "1  0.7\n\n0  0.2", "0  0.7\n\n1  0.2", "rows begin"),
        ("1  0.25", "1   0.25", "0  0.25", "rows begin"),
        ("1  0.3\n2  0.2", "1  0.3\n2  0.2", "0  0.3\n1  0.2", "rows begin"),
        ("1  0.7\n0  0.2\n1  0.6", "1  0.7\n0  0.2\n1  0.6", "0  0.7\n1  0.2\n0  0.6", "rows begin"),
        ("    p\n0 0.3\n1 0.7", "     p\n0  0.3\n1  0.7", "     p\n1  0.3\n2  0.7", "rows begin"),
        ("    p\n2 0.3\n1 0.7", "     p\n1  0.3\n0  0.7", "     p\n0  0.3\n1  0.7", "rows begin"),
        ("    p\n1 0.3\n2 0.7", "0    0.3\n1    0.7\ndtype: float64", "0  0.3\n1  0.7", "rows begin"),
        ("\n1 2 \n5 7 \n", "[1 2] [5 7]", "1    5\n2    7\nName: count, dtype: int64", "which are labels"),
        (MATRIX, "[[1.5 2.5 3.5]\n [4.5 5.5 6.5]]", "[[1.5 2.5]\n [3.5 4.5]\n [5.5 6.5]]", "2 rows of 3"),
        (FRAME, "[[1.5 0.1]\n [2.5 0.2]]", "{'m': [1.5, 2.5], 's': [0.1, 0.2]}", "another order"),
    ],
)
def test_a_layout_in_doubt_is_refused(original, clear, doubtful, message):
    require(original, clear)
    with pytest.raises(SuiteError, match=message):
        require(original, doubtful)


def test_other_numbers_in_another_layout_are_left_to_be_compared():
    value = with_printed_numbers(Record(("stdout",), (Array(np.array("{'m': [1.5, 9.5], 's': [0.1, 0.2]}")),)))
    require(FRAME, "{'m': [1.5, 9.5], 's': [0.1, 0.2]}")
    assert [float(one.data) for one in value.items[0].items] == [1.5, 9.5, 0.1, 0.2]
