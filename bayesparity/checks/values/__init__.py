"""`values`: the same numbers, element by element, on given and on generated inputs."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from bayesparity.align.compare import ToleranceOptions
from bayesparity.checks.values import display, recorded
from bayesparity.checks.values.explain import explain
from bayesparity.checks.values.judge import RAISED, Judge
from bayesparity.checks.values.matchup import Answers, Matchup
from bayesparity.core.check import Context, Matching, Sides, together
from bayesparity.core.names import listing, plural
from bayesparity.core.side import Arguments, Side
from bayesparity.errors import SideError, SuiteError
from bayesparity.inputs.calls import call_text, python_literal
from bayesparity.inputs.generate import arguments_strategy, examples, parse_ranges, shrink
from bayesparity.results import CheckResult, Finding, Note

MOST_EXAMPLES = 100_000
_MOST_SHRUNK = 3
_MOST_SHRINK_STEPS = 400


class Options(ToleranceOptions):
    helper_keys: ClassVar[tuple[str, ...]] = ("truth",)

    generate: dict[str, Any] = Field(default_factory=dict)
    examples: int = Field(200, ge=1, le=MOST_EXAMPLES)
    judge: Literal["both", "port"] = "both"
    """With `truth`: "port" holds only the port to it, and shows the reference's misses without failing on them."""
    figure: tuple[display.FigureSpec, ...] = ()

    _parse_ranges = field_validator("generate")(parse_ranges)

    def varying(self) -> tuple[str, ...]:
        return tuple(self.generate)


def check(sides: Sides, options: Options, context: Context) -> CheckResult:
    truth = sides.helpers.get("truth")
    if truth is None and options.judge == "port":
        raise SuiteError('judge = "port" holds the port to `truth`, which is not given.')
    given = sides.given()[::-1] if truth and sides.given() else list(sides.both())
    cases = _cases(recorded.keeper_of_examples([*given, truth] if truth else given), options, context)
    context.progress(plural(len(cases), "example"))
    matchups = _matchups(given, truth, cases, options, context.matching)
    _require_evidence(matchups[0])
    decisive = matchups[-1:] if options.judge == "port" else matchups
    findings = _findings(decisive, matchups, options, context)
    first = matchups[0]
    tolerances = sorted({str(options.tolerance(pair.name)) for outcome in first.outcomes for pair in outcome.pairs})
    compared = sum(bool(outcome.pairs) for outcome in first.outcomes)
    shown = next(i for i, outcome in enumerate(first.outcomes) if outcome.pairs)
    args = {**given[0].setup.args, **cases[shown]}
    failing = next((matchup for matchup in decisive if matchup.failing), None)
    figures = [
        display.requested_figure(f, first.outcomes[shown].pairs, args, first.judge.labels) for f in options.figure
    ]
    elements = sum(pair.reference.data.size for outcome in first.outcomes for pair in outcome.pairs)
    return CheckResult(
        "values",
        "fail" if findings else "pass",
        _summary(decisive, findings, compared if options.generate else None) + _onlooker(matchups, decisive),
        resolution=f"Element by element, to a tolerance of {listing(tolerances)}.",
        findings=tuple(findings),
        diagnoses=tuple(explain(failing)) if failing else (),
        notes=tuple(_notes(matchups, decisive)),
        tables=tuple(display.tables(matchups, bool(options.generate))),
        figures=(*figures, *(display.gap_figures(failing) if failing else ())),
        estimates=tuple(display.estimates(first)),
        counts=({"examples": compared} if options.generate else {}) | {"elements": elements},
    )


def _cases(side: Side, options: Options, context: Context) -> list[dict[str, Any]]:
    if not options.generate:
        return [{}]
    fixed = side.setup.args
    if twice := [name for name in options.generate if name in fixed]:
        raise SuiteError(f"{listing(twice)} is both given in `args` and generated. Keep one.")
    return recorded.examples(
        side,
        options.generate,
        options.examples,
        lambda: examples(arguments_strategy(options.generate, fixed), options.examples, context.seed),
    )


def _matchups(
    given: Sequence[Side], truth: Side | None, cases: Sequence[Arguments], options: Options, matching: Matching
) -> list[Matchup]:
    """The reference against the port, then the truth against each."""

    def matchup(reference: Answers, port: Answers) -> Matchup:
        return Matchup(reference, port, Judge((reference.side.label, port.side.label), options, matching))

    if len(given) == 1:
        answered, matchups = [Answers(given[0], cases)], []
    else:
        answered = list(together(lambda: Answers(given[0], cases), lambda: Answers(given[1], cases)))
        matchups = [matchup(*answered)]
    if truth:
        right = Answers(truth, cases)
        for mine, theirs in zip(right.answers, answered[-1].answers, strict=True):
            if mine.value is None and theirs.value is not None:
                raise SideError(f"{truth.label} raised: {mine.error}")
        matchups += [matchup(right, answers) for answers in answered]
    return matchups


def _require_evidence(matchup: Matchup) -> None:
    for one in (matchup.reference, matchup.port):
        if all(answer.value is None for answer in one.answers):
            always = " on every input" if len(one.answers) > 1 else ""
            raise SideError(f"{one.side.label} raised{always}: {one.answers[0].error}")
    sizes = (pair.reference.data.size + pair.port.data.size for outcome in matchup.outcomes for pair in outcome.pairs)
    if not any(sizes):
        raise SuiteError("Nothing was compared: the sides returned no values in common.")


def _findings(
    decisive: Sequence[Matchup], everything: Sequence[Matchup], options: Options, context: Context
) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for matchup in decisive:
        for name, indices in matchup.failing.items():
            if name in findings:
                continue
            _, index = min((len(_key(matchup.port.cases[index])), index) for index in indices)
            case, message = matchup.port.cases[index], matchup.outcomes[index].problems[name]
            if options.generate and len(findings) < _MOST_SHRUNK:
                context.progress(f"shrinking the input on which {name} differs")
                case, message = _shrunk(matchup, name, options, context) or (case, message)
            calls = tuple(filter(None, (call_text(one.side, case) for one in (matchup.reference, matchup.port))))
            findings[name] = Finding(name, message + _blame(everything, name), calls)
    return list(findings.values())


def _shrunk(matchup: Matchup, name: str, options: Options, context: Context) -> tuple[Arguments, str] | None:
    if not recorded.can_ask_anything(matchup.reference.side, matchup.port.side):
        return None
    seen = {_key(case): one.problems.get(name) for case, one in zip(matchup.port.cases, matchup.outcomes, strict=True)}
    limit = len(seen) + _MOST_SHRINK_STEPS

    def fails(case: Arguments) -> bool:
        if _key(case) not in seen and len(seen) < limit:
            try:
                seen[_key(case)] = matchup.on(case).problems.get(name)
            except (SideError, SuiteError):
                seen[_key(case)] = None
        return seen.get(_key(case)) is not None

    strategy = arguments_strategy(options.generate, matchup.reference.side.setup.args)
    case = shrink(strategy, fails, options.examples, context.seed)
    return None if case is None else (case, str(seen[_key(case)]))


def _key(case: Arguments) -> str:
    return python_literal(dict(case))


def _blame(matchups: Sequence[Matchup], name: str) -> str:
    if len(matchups) < 3 or name == RAISED:
        return ""
    wrong = [matchup.judge.labels[1] for matchup in matchups[1:] if name in matchup.failing]
    right = [label for label in matchups[0].judge.labels if label not in wrong]
    if len(wrong) == 1:
        return f" {wrong[0]} is wrong: {right[0]} agrees with the truth."
    return " Both sides miss the truth." if wrong else " Both are within the tolerance of the truth."


def _summary(decisive: Sequence[Matchup], findings: Sequence[Finding], generated: int | None) -> str:
    first, second = decisive[0].judge.labels
    first = "the truth" if first == "Truth" else first
    if not findings:
        inputs = f" on {plural(generated, 'generated input')}" if generated else ""
        return f"{second} equals {first}{' and the truth' if len(decisive) > 1 else ''}{inputs}."
    names = listing(["whether it raises" if one.quantity == RAISED else one.quantity for one in findings])
    if not decisive[0].failing:
        return f"{second} and {first} agree with each other but miss the truth in {names}."
    wrong = len({index for indices in decisive[0].failing.values() for index in indices})
    share = f", on {wrong:,} of {plural(len(decisive[0].outcomes), 'generated input')}" if generated else ""
    return f"{second} differs from {first} in {names}{share}."


def _onlooker(matchups: Sequence[Matchup], decisive: Sequence[Matchup]) -> str:
    """What became of a reference that is shown but not judged."""
    if len(matchups) - len(decisive) < 2:
        return ""
    label, missed = matchups[1].judge.labels[1], list(matchups[1].failing)
    return (
        f" {label} misses the truth in {listing(missed)}."
        if missed
        else f" So does {label}." * (not decisive[0].failing)
    )


def _notes(matchups: Sequence[Matchup], decisive: Sequence[Matchup]) -> list[Note]:
    outcomes = decisive[0].outcomes
    notes = []
    if noisy := list(dict.fromkeys(name for outcome in outcomes for name in outcome.noisy)):
        cause = f"moving the inputs by a few ulps moves {decisive[0].judge.labels[0]}'s own value as much"
        if any(name.startswith("stdout") for name in noisy):
            cause = "it is within the digits printed"
        count = plural(sum(bool(outcome.noisy) for outcome in outcomes), "input")
        notes.append(Note("info", f"On {count}, a gap in {listing(noisy)} is rounding noise: {cause}."))
    if refused := sum(not outcome.pairs and not outcome.problems for outcome in outcomes):
        notes.append(Note("info", f"Both sides raised on {plural(refused, 'input')}, which counts as agreement."))
    for matchup in matchups[1:-1] if len(decisive) == 1 else ():
        label = matchup.judge.labels[1]
        misses = [matchup.outcomes[indices[0]].problems[name] for name, indices in matchup.failing.items()]
        notes += [Note("info", f"{label} misses the truth: {miss}", label) for miss in misses]
    return notes
