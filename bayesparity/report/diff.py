"""What changed between two runs, and which of the changes are regressions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bayesparity.report import drift, terminal, wording
from bayesparity.report.cells import distinct, number
from bayesparity.report.text import Line
from bayesparity.results import CheckResult, RunResult, Table, Verdict

ROWS_SHOWN = 20

# A fall in this order is a regression. An error is last because it no longer says anything about the port.
STANDING: Mapping[Verdict, int] = {"pass": 4, "known": 3, "inconclusive": 2, "fail": 1, "error": 0}


@dataclass(frozen=True)
class Change:
    subject: str
    text: str
    regression: bool = False


@dataclass(frozen=True)
class RunDiff:
    checks: tuple[Change, ...]
    environment: tuple[Change, ...]
    """Versions, files, seeds and how R was run: causes to look at, and never regressions in themselves."""
    drifted: tuple[drift.Movement, ...]
    numbers: Mapping[str, int]
    """How many estimates met each outcome."""

    @property
    def regressed(self) -> list[str]:
        return list(dict.fromkeys(change.subject for change in self.checks if change.regression))

    @property
    def exit_code(self) -> int:
        return 1 if self.regressed else 0


def diff_runs(old: RunResult, new: RunResult, allow_missing: bool = False) -> RunDiff:
    after = _by_name(new)
    before = _as_named_in(after, _by_name(old))
    shared = {name: (before[name], check) for name, check in after.items() if name in before}
    movements = [movement for name, pair in shared.items() for movement in drift.movements(name, *pair)]
    comparisons = max(1, sum(0 < movement.error < float("inf") for movement in movements))
    outcomes = [_outcome(movement, comparisons) for movement in movements]
    drifted = [movement for movement, outcome in zip(movements, outcomes, strict=True) if outcome == "drifted"]
    drifts = Counter(movement.check for movement in drifted)

    changes = [Change(name, text, bad) for name, pair in shared.items() for text, bad in _changes(*pair, drifts[name])]
    reasons = {skipped.name: f"was not run. {skipped.reason}" for skipped in new.not_run}
    for name, check in before.items():
        if name not in after:
            text = f"was {check.verdict}, and now {reasons.get(check.name, 'is missing.')}"
            changes.append(Change(name, text, not allow_missing))
    for name, check in after.items():
        if name not in before:
            text = f"is new: {check.verdict}." + f" {check.summary}" * bool(check.exit_code)
            changes.append(Change(name, text, bool(check.exit_code)))
    if not after:
        changes.append(Change("The new run", "has no checks.", True))
    elif before and not shared:
        changes.append(Change("The new run", "shares no check with the old, so nothing was compared.", True))
    return RunDiff(
        tuple(sorted(changes, key=lambda change: not change.regression)),
        tuple(_environment(old, new, shared)),
        tuple(sorted(drifted, key=lambda movement: -movement.distance)),
        Counter(outcomes),
    )


def _by_name(run: RunResult) -> dict[str, CheckResult]:
    seen: Counter[str] = Counter()
    checks = {}
    for check in run.checks:
        name = check.name or wording.title_of(check)
        seen[name] += 1
        checks[name if seen[name] == 1 else f"{name} ({seen[name]})"] = check
    return checks


def _as_named_in(after: Mapping[str, CheckResult], before: Mapping[str, CheckResult]) -> dict[str, CheckResult]:
    """pytest's report of several suites puts the file before each name, and its report of one suite does not."""

    def unmatched(own: Mapping[str, CheckResult], other: Mapping[str, CheckResult]) -> dict[str, list[str]]:
        by_bare_name: dict[str, list[str]] = {}
        for name in own.keys() - other.keys():
            by_bare_name.setdefault(name.partition(".parity.toml::")[2] or name, []).append(name)
        return by_bare_name

    gone, new = unmatched(before, after), unmatched(after, before)
    renamed = {
        names[0]: new[bare][0]
        for bare, names in gone.items()
        if len(names) == len(new.get(bare, ())) == 1 and bare in (*names, *new[bare])
    }
    return {renamed.get(name, name): check for name, check in before.items()}


def _outcome(movement: drift.Movement, comparisons: int) -> str:
    if not movement.moved:
        return "unchanged"
    if not movement.judgeable:
        return "moved with no Monte Carlo error to judge by"
    return "drifted" if movement.is_drift(comparisons) else "moved within Monte Carlo noise"


def _changes(old: CheckResult, new: CheckResult, drifts: int) -> Iterator[tuple[str, bool]]:
    if old.verdict != new.verdict:
        worse = STANDING[new.verdict] < STANDING[old.verdict]
        yield f"{old.verdict} -> {new.verdict}." + f" {new.summary}" * (new.verdict != "pass"), worse
    else:
        was, now = ({finding.quantity for finding in check.findings} for check in (old, new))
        if now - was:
            yield f"{new.verdict} as before, and now differs in {_some(now - was)} too.", True
        if was - now:
            yield f"{new.verdict} as before, but no longer differs in {_some(was - now)}.", False
    if old.kind != new.kind and "unknown" not in (old.kind, new.kind):
        yield f"was a {old.kind} check, and is now a {new.kind} check.", False
    if drifts:
        # Mending a port moves its numbers, so drift counts only against numbers that had been accepted.
        accepted = old.exit_code == 0 and STANDING[new.verdict] <= STANDING[old.verdict]
        yield f"{wording.plural(drifts, 'number')} drifted.", accepted
    was, now = ({estimate.quantity for estimate in check.estimates} for check in (old, new))
    if was - now and new.verdict != "error":
        yield f"no longer reports {_some(was - now)}.", False


def _some(names: set[str]) -> str:
    return wording.some_of(sorted(names))


def _environment(
    old: RunResult, new: RunResult, shared: Mapping[str, tuple[CheckResult, CheckResult]]
) -> Iterator[Change]:
    if old.seed != new.seed:
        yield Change("seed", f"{old.seed} -> {new.seed}")
    before, after = wording.all_versions(old, recorded=""), wording.all_versions(new, recorded="")
    for name in before | after:
        if before.get(name) != after.get(name):
            yield Change(name, f"{before.get(name, 'absent')} -> {after.get(name, 'absent')}")
    affected: dict[tuple[str, str], set[str]] = {}
    for check, pair in shared.items():
        before, after = map(_inputs, pair)
        # A side that did not load has no inputs to compare.
        for name in before | after if before and after else ():
            if before.get(name) != after.get(name):
                change = f"{before.get(name, 'absent')} -> {after.get(name, 'absent')}"
                affected.setdefault((name, change), set()).add(check)
    yield from (Change(name, f"{change}, in {_some(checks)}") for (name, change), checks in affected.items())


def _inputs(check: CheckResult) -> dict[str, str]:
    inputs = {file: f"SHA-256 {digest[:12]}" for file, digest in wording.all_hashes([check])}
    for source in check.sources:
        side = wording.side_name(source.side)
        inputs |= {f"{side} target": source.target, f"{side} mode": source.mode}
    return inputs


def print_diff(diff: RunDiff) -> None:
    groups = {
        "Regressions": [change for change in diff.checks if change.regression],
        "Other changes to checks": [change for change in diff.checks if not change.regression],
        "Versions, files and seeds": list(diff.environment),
    }
    for title, changes in groups.items():
        if changes:
            terminal.write((title, "bold"))
            for change in changes:
                terminal.print_line(Line(change.text, label=wording.one_line(change.subject)))
            terminal.write()
    if diff.drifted:
        terminal.print_table(_drift_table(diff.drifted))
        terminal.write()
    if diff.numbers:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(diff.numbers.items()))
        terminal.write((f"Numbers: {outcomes}.", ""))
    if diff.regressed:
        terminal.write((f"{wording.plural(len(diff.regressed), 'check')} regressed.", terminal.STYLES["fail"]))
    else:
        terminal.write(("No regression.", terminal.STYLES["pass"]))


def _drift_table(drifted: tuple[drift.Movement, ...]) -> Table:
    shown, more = wording.first_few(drifted, ROWS_SHOWN)
    rows = []
    for movement in shown:
        old, new = movement.old, movement.new
        texts = distinct([old.value, new.value])
        values = [texts.get(value) or number(value) for value in (old.value, new.value)]
        distance = f"{movement.distance:.1f}" if movement.error else "exact"
        rows.append((movement.check, wording.side_name(new.side), new.quantity, new.statistic, *values, distance))
    columns = ("check", "side", "quantity", "statistic", "old", "new", "errors apart")
    return Table("Numbers that drifted", columns, tuple(rows), f"... and {more:,} more." if more else "")
