"""Finding the line behind a values fail, on an input where it showed."""

from collections.abc import Callable, Iterator

import numpy as np

from bayesparity.align.precision import Precision
from bayesparity.align.trees import is_text, leaves
from bayesparity.checks.values import recorded
from bayesparity.checks.values.judge import Evidence
from bayesparity.checks.values.matchup import Matchup
from bayesparity.core.judgement import Judgement
from bayesparity.core.side import Answer, Arguments, Call, runs_code
from bayesparity.diagnose.locating.locate import located
from bayesparity.diagnose.locating.runs import Case, Failure
from bayesparity.errors import SideError
from bayesparity.inputs.calls import python_literal
from bayesparity.inputs.varied import variations

_MOST_OTHER_INPUTS = 40


def with_location(judgement: Judgement, matchup: Matchup, seconds: float) -> Judgement:
    reference, port = matchup.reference, matchup.port
    failing = {index for indices in matchup.failing.values() for index in indices}
    answered = [index for index, answer in enumerate(reference.answers) if answer.value is not None]
    is_python = port.side.setup.target.language == "python" and runs_code(port.side.setup.target)
    if not (seconds and is_python and failing.intersection(answered)):
        return judgement
    # Unlike a shrunk input, one with many digits gives every statement a value of its own.
    answered.sort(key=lambda index: (index not in failing, -len(python_literal(dict(port.cases[index])))))
    index, trace = recorded.traced_example(reference.side, reference.cases, [one for one in answered if one in failing])

    def case(at: int) -> Case:
        return _case(matchup, port.cases[at], reference.answers[at], lambda needed: reference.precision(at, needed))

    def others() -> tuple[list[Case], list[Case]]:
        if len(port.cases) == 1:
            return list(_varied(matchup)), []
        wrong, right = (
            [case(at) for at in answered if at != index and (at in failing) == one] for one in (True, False)
        )
        return wrong[:_MOST_OTHER_INPUTS], right[:_MOST_OTHER_INPUTS]

    value = reference.answers[index].value
    assert value is not None
    return located(judgement, Failure(port.side, case(index), value, trace, others), seconds)


def _case(matchup: Matchup, args: Arguments, reference: Answer, precision: Callable[[bool], Precision | None]) -> Case:
    def differing(answer: Answer) -> list[str]:
        outcome = matchup.judge(reference, answer, Evidence(precision))
        return [*outcome.problems, *(doubt.gap.pair.name for doubt in outcome.doubts)]

    return Case(Call(args=args, probe=True), differing)


def _varied(matchup: Matchup) -> Iterator[Case]:
    """Those variations of the one input that R answers with finite numbers and no warning."""
    reference, (given,) = matchup.reference, matchup.reference.answers
    shared = reference.side.describe().used & matchup.port.side.describe().used
    args = {
        name: value
        for name, value in reference.side.setup.args.items()
        if value is matchup.port.side.setup.args.get(name) and name in shared
    }
    for varied in variations(args) if recorded.can_ask_anything(reference.side) else ():
        try:
            (answer,) = reference.side.run([Call(args=varied, probe=True)])
        except SideError:
            continue
        warns = {note for note in answer.notes if note.kind == "warning"} - set(given.notes)
        if answer.value is not None and not warns and _is_finite(answer) >= _is_finite(given):
            yield _case(matchup, varied, answer, lambda _, at=(varied, answer): reference.precision_on(*at))  # type: ignore[misc]


def _is_finite(answer: Answer) -> bool:
    return answer.value is not None and all(is_text(a) or np.isfinite(a.data).all() for _, _, a in leaves(answer.value))
