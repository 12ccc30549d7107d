"""The outputs of a distribution check that are not random: grids, exact values, and shapes."""

from collections.abc import Iterator

from bayesparity.align.compare import ToleranceOptions, describe_gap, differs, same_shape
from bayesparity.align.outputs import Pair
from bayesparity.align.plan import Plan, fixed_pair
from bayesparity.align.survey import Runs
from bayesparity.checks.distribution import recorded
from bayesparity.checks.values.explain import output_diagnoses
from bayesparity.checks.values.judge import Outcome, noise_of
from bayesparity.core.names import listing
from bayesparity.core.side import Call
from bayesparity.core.values import Value
from bayesparity.results import CheckResult, Diagnosis, Finding, Note


def compare_fixed(plan: Plan, reference: Runs, options: ToleranceOptions) -> CheckResult:
    labels = plan.layouts[0].label, plan.layouts[1].label
    firsts = plan.layouts[0].survey.first, plan.layouts[1].survey.first
    pairs = [fixed_pair(numbered, plan.layouts, firsts) for numbered in plan.fixed]
    problems = {pair.name: _misshapen(pair, labels) for pair in plan.misshapen}
    noisy, slack = [], None
    recorded.ask_for_noise(reference.side, plan, lambda: _noise(reference))
    for numbered, pair in zip(plan.fixed, pairs, strict=True):
        tolerance = options.tolerance(pair.name)
        wrong = differs(pair.reference, pair.port, tolerance) if same_shape(pair) else None
        if wrong is not None and wrong.any():
            slack = slack or (plan.layouts[0].survey.printing or _noise(reference), plan.layouts[1].survey.printing)
            allowed = fixed_pair(numbered, plan.layouts, (slack[0], slack[1] or firsts[1]))
            noise = allowed.reference.data + (allowed.port.data if slack[1] else 0)
            wrong = differs(pair.reference, pair.port, tolerance, noise)
            noisy += [] if wrong.any() else [pair.name]
        if wrong is None or wrong.any():
            problems[pair.name] = describe_gap(pair, wrong, labels)
    diagnoses = output_diagnoses([Outcome(pairs, problems, tuple(noisy))], [reference.side.setup.args], labels, options)
    for name, label in _repeating(plan):
        problems[name] = f"{name} repeats exactly in {label}: its chains are copies, or its draws go round in a cycle."
        diagnoses.append(
            Diagnosis("not-mixing", name, f"{label}'s draws repeat: set the seed once, outside every loop.")
        )
    names = listing(list(problems) or [pair.name for pair in pairs])
    return CheckResult(
        "distribution",
        "fail" if problems else "pass",
        f"{labels[1]} {'differs from' if problems else 'equals'} {labels[0]} in {names}.",
        resolution="No output is random." if not plan.blocks else "",
        findings=tuple(Finding(name, message) for name, message in problems.items()),
        diagnoses=tuple(diagnoses),
        notes=(Note("info", f"A gap in {listing(noisy)} is rounding noise."),) if noisy else (),
    )


def _repeating(plan: Plan) -> Iterator[tuple[str, str]]:
    """Quantities whose draws repeat exactly on one side only, with that side."""
    copied = [
        {
            array.path
            for array, leaf in zip(one.arrays, one.survey.leaves, strict=True)
            if {*array.sample_axes} & {*leaf.copied}
        }
        for one in plan.layouts
    ]
    for block in plan.blocks if any(copied) else ():
        for name, *columns in zip(block.names, *block.columns, strict=True):
            mine, theirs = (plan.layouts[side].array_of(columns[side]).path in copied[side] for side in (0, 1))
            if mine != theirs:
                yield name, plan.layouts[theirs].label


def _noise(reference: Runs) -> Value:
    def compute() -> Value:
        (centre,) = reference.side.values([Call()])
        return reference.shaped(noise_of(reference.side, {}, centre))

    return recorded.noise(reference.side, compute)


def _misshapen(pair: Pair, labels: tuple[str, str]) -> str:
    return "Apart from its draws, " + describe_gap(pair, None, labels)
