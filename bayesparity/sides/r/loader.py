"""Loading a target: what runs now, and what is left for each call to run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bayesparity.errors import SuiteError
from bayesparity.results import Note
from bayesparity.sides.base import Setup
from bayesparity.sides.python.userfiles import quote
from bayesparity.sides.r.arguments import match_names, plain, suggestion
from bayesparity.sides.r.convert import strings, to_r
from bayesparity.sides.r.embed import base, helpers, rinterface
from bayesparity.sides.r.news import Outcome, Reporter
from bayesparity.sides.r.plan import Plan, first_assignments
from bayesparity.sides.r.scratch import Scratch
from bayesparity.sides.r.statements import Facts, Statement, parse, read_program


@dataclass
class Loaded:
    code: Any = None
    """`Target.code`, parsed."""
    statements: list[Any] = field(default_factory=list)
    """The top-level statements that the answer depends on."""
    repeats: bool = False
    """Whether every call runs them. Otherwise they ran at loading, and only a call that changes an argument does."""
    names: dict[str, str] = field(default_factory=dict)
    """The code's own name for each argument that it takes."""
    parameters: dict[str, bool] = field(default_factory=dict)
    """For a function, whether each of its parameters is required."""
    passed: dict[str, str] = field(default_factory=dict)
    """Those of `names` that go to the function or the expression itself."""
    replaced: set[str] = field(default_factory=set)
    """The top-level variables that arguments replace."""
    notes: list[Note] = field(default_factory=list)


class Loader:
    def __init__(self, setup: Setup, scratch: Scratch, reporter: Reporter) -> None:
        self._setup, self._target = setup, setup.target
        self._scratch, self._reporter = scratch, reporter
        self._offered = list(dict.fromkeys([*setup.args, *setup.varying]))
        self._loaded = Loaded()
        self._statements: list[Statement] = []
        self._replacing: dict[str, tuple[str, Statement]] = {}
        """For each argument that could replace a top-level assignment, the variable and that statement."""

    def load(self) -> Loaded:
        target = self._target
        if target.module:
            self._accept(self._reporter.read(helpers["attach_package"](target.module)))
        if target.path:
            self._statements = read_program(target.path, self._scratch)
        helpers["remember_start"](bool(target.path))
        if target.code is not None:
            self._load_code(target.code)
        elif target.function:
            self._load_function(target.function)
        elif target.path and target.outputs:
            self._load_script(target.path)
        else:
            raise SuiteError(
                'Say what to compare: a function, as in "reference.R:function", or a script\'s variables in `outputs`.'
            )
        return self._loaded

    def _load_script(self, path: Path) -> None:
        plan = self._plan(self._offered)
        end = len(self._statements)
        changed = {name for does in plan.does for name in does.changes}
        if "stdout" not in self._target.outputs and self._target.load != "whole":
            by_reference = any("data.table" in statement.text for statement in self._statements)
            end = 0
            for output in self._target.outputs:
                root = output.partition("$")[0]
                names = {name for name in changed if plain(name) == plain(root)} | {root}
                last = plan.last_change(names, names if by_reference or root != output else ())
                if last is None:
                    hint = suggestion(root, changed, "variables")
                    raise SuiteError(f"{self._reporter.shown(path)} never assigns `{root}` at top level.{hint}")
                end = max(end, last + 1)
        self._loaded.statements = self._prepared(range(end), plan, main=path)
        self._loaded.repeats = True
        self._report(range(end), range(end))

    def _load_code(self, code: str) -> None:
        wanted = Facts()
        for statement in parse(code, Path("<r_code>"), "r_code"):
            now, later = statement.facts
            wanted |= Facts((now.reads | later.reads) - wanted.changes, frozenset(statement.assigns), marks=now.marks)
        in_scope = match_names(self._offered, wanted.reads)
        outputs = {
            name for name in first_assignments(self._statements) if plain(name) in map(plain, self._target.outputs)
        }
        reads = (
            (wanted.reads - set(in_scope.values()))
            | outputs
            | {name.partition("$")[0] for name in self._target.outputs}
        )
        self._load_file(Facts(frozenset(reads), marks=wanted.marks), self._offered)
        self._loaded.passed = in_scope
        self._loaded.names |= in_scope
        self._loaded.code = helpers["parse_code"](code)

    def _load_function(self, name: str) -> None:
        target, loaded = self._target, self._loaded
        definition = next((s for s in reversed(self._statements) if name in s.assigns and s.is_definition), None)
        taken = (
            match_names(self._offered, tuple(helpers["outline_function"](definition.handle)[0])) if definition else {}
        )
        self._load_file(Facts(frozenset({name})), [other for other in self._offered if other not in taken])
        function = helpers["find_function"](name, to_r(target.module))
        if function.typeof == rinterface.RTYPES.NILSXP:
            where = self._reporter.shown(target.path) if target.path else f"The R package {target.module}"
            known = helpers["function_names"](to_r(target.module))
            raise SuiteError(f"{where} has no function `{name}`.{suggestion(name, known, 'functions')}")
        required = helpers["parameters_of"](function, name)
        loaded.parameters = dict(zip(required.names, required, strict=True)) if len(required) else {}
        loaded.passed = match_names(self._offered, loaded.parameters.keys() - {"..."})
        if "..." in loaded.parameters:
            loaded.passed = {other: other for other in self._offered if other not in loaded.names} | loaded.passed
        loaded.names |= loaded.passed

    def _plan(self, candidates: Collection[str]) -> Plan:
        first = first_assignments(self._statements)
        self._replacing = {name: (own, first[own]) for name, own in match_names(candidates, first).items()}
        fixed = [at for name, (_, at) in self._replacing.items() if name in self._setup.args and len(at.assigns) == 1]
        return Plan(self._statements, fixed)

    def _load_file(self, wanted: Facts, candidates: Collection[str]) -> None:
        """Run what `wanted` needs. Running it can show that more is needed, and then it all starts again."""
        everything = self._statements
        if all(statement.is_definition for statement in everything) and not match_names(
            candidates, first_assignments(everything)
        ):
            self._accept(
                self._try([helpers["prepare_statement"](s.handle, strings([]), False, "required") for s in everything])
            )
            self._settle()
            return
        self._statements = _until_cleared(everything, wanted.reads)
        plan = self._plan(candidates)
        whole = self._target.load == "whole"
        mutable: set[str] = set()
        forced: set[int] = set()
        ran: list[int] | None = None
        while True:
            needed, seen = plan.needed(wanted, mutable, forced)
            chosen = list(range(len(self._statements))) if whole else needed
            if chosen != ran:
                ran, outcome = chosen, self._try(self._prepared(chosen, plan))
                drawing = {chosen[position - 1] for position in helpers["state"]["drawing"]}
            knew = len(mutable) + len(forced)
            mutable.update(helpers["mutable_globals"]())
            forced.update(earlier for index in drawing & set(needed) for earlier in plan.stream_before(index))
            if knew == len(mutable) + len(forced):
                break
        self._accept(outcome)
        self._statements = everything
        self._report(chosen, seen)
        for index in sorted(drawing & seen):
            text = "Ran {code} again in each run, since it draws. To hold simulated data fixed, give it in `args`."
            self._note("seed", text, everything[index])
        varies = any(name in self._setup.varying for name in self._loaded.names)
        stateful = any(not plan.does[index].changes.isdisjoint(mutable) for index in seen)
        self._loaded.statements = self._prepared(needed, plan)
        self._loaded.repeats = bool(drawing & seen) or varies or stateful
        if whole or not self._loaded.repeats:
            self._settle()

    def _settle(self) -> None:
        """Let each call start from the file as loaded."""
        self._scratch.remember()
        helpers["remember_start"](False)

    def _try(self, prepared: list[Any]) -> Outcome:
        given = {own: self._setup.args[name] for name, (own, _) in self._replacing.items() if name in self._setup.args}
        return self._reporter.read(helpers["run_trial"](base["list"](*prepared), to_r(given), self._setup.seed_of(-1)))

    def _accept(self, outcome: Outcome) -> None:
        self._reporter.loaded(outcome)
        self._loaded.notes += outcome.notes

    def _prepared(self, chosen: Sequence[int], plan: Plan, main: Path | None = None) -> list[Any]:
        """`main` is the script, if its statements are to run as Rscript runs them rather than as source() does."""
        prepared = []
        for index in chosen:
            statement, does = self._statements[index], plan.does[index]
            replaced = strings([own for own, at in self._replacing.values() if at is statement])
            dispensable = not (does.changes or does.files or "defines" in does.marks)
            role = "omitted" if statement.installs else "dispensable" if dispensable else "required"
            prepared.append(helpers["prepare_statement"](statement.handle, replaced, statement.path == main, role))
        return prepared

    def _report(self, chosen: Collection[int], seen: Collection[int]) -> None:
        ran = set(chosen)
        for index, statement in enumerate(self._statements):
            if index not in ran:
                self._note("skipped", "Skipped {code}.", statement)
            elif statement.installs:
                self._note("effect", "Did not run {code}.", statement)
        for name, (own, statement) in self._replacing.items():
            if self._statements.index(statement) in ran:
                self._note("replaced", f"Replaced {{code}} with the argument `{name}`.", statement)
            if self._statements.index(statement) in seen:
                self._loaded.names[name] = own
                self._loaded.replaced.add(own)

    def _note(self, kind: str, text: str, statement: Statement) -> None:
        text = text.replace("{code}", quote(statement.text), 1)
        self._loaded.notes.append(self._reporter.note(kind, text, statement.path, statement.line))


def _until_cleared(statements: list[Statement], wanted: Collection[str]) -> list[Statement]:
    """An `rm(list = ls())` that would remove what is wanted ends the file."""
    last = max(
        (at for at, s in enumerate(statements) if any(name in wanted for name in s.assigns)), default=len(statements)
    )
    return statements[: next((at for at, s in enumerate(statements) if at > last and s.clears_all), None)]
