"""A file's top-level statements: running those that are needed, and saying what was skipped and replaced."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from bayesparity.core.side import Setup
from bayesparity.errors import SuiteError
from bayesparity.languages.params import PREFIX
from bayesparity.languages.quoting import changed_again, quote
from bayesparity.languages.r.arguments import match_names, plain, suggestion
from bayesparity.languages.r.convert import strings, to_r
from bayesparity.languages.r.embed import base, helpers
from bayesparity.languages.r.news import Outcome, Reporter
from bayesparity.languages.r.plan import Plan
from bayesparity.languages.r.scratch import Scratch
from bayesparity.languages.r.statements import Facts, Statement, parse, read_program, with_main_inlined
from bayesparity.results import Note


class TopLevel:
    def __init__(self, setup: Setup, scratch: Scratch, reporter: Reporter) -> None:
        self._setup, self._scratch, self._reporter = setup, scratch, reporter
        self.statements = read_program(setup.target.path, scratch) if setup.target.path else []
        self.prepared: list[Any] = []
        """The statements that the answer depends on, ready for R to run."""
        self.repeats = False
        """Whether every call runs them. Otherwise they ran at loading, and only a call that replaces one does."""
        self.stale: list[str] = []
        """The variables that a skipped statement would have changed."""
        self.replaced: dict[str, str] = {}
        """For each argument that replaces an assignment, the variable."""
        self.notes: list[Note] = []
        self._replaceable: dict[str, str] = {}
        self._supplying: set[Statement] = set()

    @cached_property
    def _first(self) -> dict[str, Statement]:
        return {name: statement for statement in reversed(self.statements) for name in statement.assigns}

    def spellings(self, output: str) -> set[str]:
        """The variables that an output could be read from."""
        root = output.partition("$")[0]
        changed = (name for statement in self.statements for facts in statement.facts for name in facts.changes)
        return {root, *(name for name in changed if plain(name) == plain(root))}

    def prepare_script(self, path: Path, offered: Collection[str]) -> None:
        """Each call is to run all up to the last statement that can change the outputs."""
        target = self._setup.target
        changed = {name for statement in self.statements for facts in statement.facts for name in facts.changes}
        if any(self.spellings(output).isdisjoint(changed) for output in target.outputs):
            self.statements = with_main_inlined(self.statements)
        self._supply(offered)
        plan = self._plan(self.statements, offered)
        by_reference = any("data.table" in statement.text for statement in self.statements)
        end = len(self.statements) if "stdout" in target.outputs or target.load == "whole" else 0
        for output in (output for output in target.outputs if output != "stdout"):
            names = self.spellings(output)
            last = plan.last_change(names, names if by_reference or "$" in output else ())
            if last is None:
                hint = suggestion(output, {name for does in plan.does for name in does.changes}, "variables")
                raise SuiteError(f"{self._reporter.shown(path)} never assigns `{output}` at top level.{hint}")
            end = max(end, last + 1)
        helpers["pose_as_rscript"]()
        plots = plan.plots(end, {name for output in target.outputs for name in self.spellings(output)})
        self.prepared, self.repeats = self._prepare(range(end), plan, path, plots), True
        self._report(range(end), range(end), plan)

    def _supply(self, offered: Collection[str]) -> None:
        """Add an assignment for each argument that the script expects to find, as in `if (!exists("n")) n <- 10`."""
        known = {name.removeprefix(PREFIX) for statement in self.statements for name in statement.assigns}
        left = [name for name in offered if name not in match_names(offered, known)]
        statements = []
        for statement in self.statements:
            for own in match_names(left, statement.facts[0].reads - known).values():
                if not base["exists"](own)[0]:
                    (assignment,) = parse("\n" * (statement.line - 1) + f"`{own}` <- NULL", statement.path, own)
                    self._supplying.add(assignment)
                    statements.append(assignment)
                    known.add(own)
            known |= statement.facts[0].changes
            statements.append(statement)
        self.statements = statements

    def run_for(self, wanted: Facts, offered: Collection[str]) -> None:
        """Run what is needed by code that does `wanted`."""
        if all(statement.is_definition for statement in self.statements) and not match_names(offered, self._first):
            # Nothing could be skipped, and the analysis would take longer than all else.
            prepare = helpers["prepare_statement"]
            self.accept(self._try([prepare(s.handle, strings([]), False, "required") for s in self.statements]))
            self._settle()
            return
        plan = self._plan(_until_cleared(self.statements, wanted.reads), offered)
        does = plan.with_calls(wanted)
        if "sees" in does.marks:
            wanted |= Facts(frozenset(self._replaceable.values()))
        chosen, seen, drawing = self._run_needed(plan, wanted)
        self._report(chosen, seen, plan)
        self._report_late_changes(wanted.reads, seen, plan)
        for index in sorted(drawing):
            text = "Ran {code} again in each run, since it draws. To hold simulated data fixed, give it in `args`."
            self._note("seed", text, self.statements[index])
        self.repeats |= bool(drawing) or not self.replaced.keys().isdisjoint(self._setup.varying)
        if self._setup.target.load != "whole":
            self.stale = sorted(plan.stale(set(chosen)) - does.changes)
            helpers["set_tripwires"](strings(self.stale))
        if self._setup.target.load == "whole" or not self.repeats:
            self._settle()

    def accept(self, outcome: Outcome) -> None:
        self._reporter.loaded(outcome)
        self.notes += outcome.notes

    def _run_needed(self, plan: Plan, wanted: Facts) -> tuple[list[int], set[int], set[int]]:
        """Returns the statements run, those whose values the code can see, and those of these that draw.

        Running them can show that more are needed: one may draw from a stream that skipped ones would have moved on,
        or make an object that they would have changed in place. Then it all starts again.
        """
        mutable: set[str] = set()
        forced: set[int] = set()
        ran: list[int] | None = None
        while True:
            needed, seen = plan.needed(wanted, mutable, forced)
            chosen = list(range(len(plan.does))) if self._setup.target.load == "whole" else needed
            if chosen != ran:
                ran, outcome = chosen, self._try(self._prepare(chosen, plan))
                drawing = {chosen[position - 1] for position in helpers["state"]["drawing"]}
            knew = len(mutable) + len(forced)
            mutable.update(helpers["mutable_globals"]())
            forced.update(earlier for index in drawing & seen for earlier in plan.stream_before(index))
            if knew == len(mutable) + len(forced):
                break
        self.accept(outcome)
        self.prepared = self._prepare(needed, plan)
        # One call could leave such an object changed for the next.
        self.repeats = any(not plan.does[index].changes.isdisjoint(mutable) for index in seen)
        return chosen, seen, drawing & seen

    def _plan(self, statements: list[Statement], offered: Collection[str]) -> Plan:
        params = [name.removeprefix(PREFIX) for name in self._first if name.startswith(PREFIX)]
        self._replaceable = match_names(offered, self._first)
        self._replaceable |= {name: PREFIX + own for name, own in match_names(offered, params).items()}
        fixed = [self._first[own] for name, own in self._replaceable.items() if name in self._setup.args]
        return Plan(statements, [statement for statement in fixed if len(statement.assigns) == 1])

    def _settle(self) -> None:
        """Let each call start from the file as loaded."""
        self._scratch.remember()
        helpers["remember_start"](False)

    def _try(self, prepared: list[Any]) -> Outcome:
        given = {own: self._setup.args[name] for name, own in self._replaceable.items() if name in self._setup.args}
        return self._reporter.read(helpers["run_trial"](base["list"](*prepared), to_r(given), self._setup.seed_of(-1)))

    def _prepare(
        self, chosen: Iterable[int], plan: Plan, main: Path | None = None, plots: Collection[int] = ()
    ) -> list[Any]:
        """`main` is the script, if its statements are to run as Rscript runs them rather than as source() does."""
        prepared = []
        for index in chosen:
            statement, does = self.statements[index], plan.does[index]
            replaced = strings([own for own in self._replaceable.values() if self._first[own] is statement])
            dispensable = not (does.changes or does.files or "defines" in does.marks)
            role = "omitted" if statement.installs else "dispensable" if dispensable else "required"
            if "stdout" in self._setup.target.outputs and statement.prints_a_table:
                role = "required"
            elif index in plots:
                role = "plot"
            prepared.append(helpers["prepare_statement"](statement.handle, replaced, statement.path == main, role))
        return prepared

    def _report(self, chosen: Collection[int], seen: Collection[int], plan: Plan) -> None:
        ran = set(chosen)
        for index, statement in enumerate(self.statements):
            if statement in self._supplying:
                continue
            if index not in ran:
                self._note("skipped", "Skipped {code}.", statement)
            elif statement.installs:
                self._note("effect", "Did not run {code}.", statement)
        for name, own in self._replaceable.items():
            index = self.statements.index(self._first[own])
            if index in ran:
                supplied = self._first[own] in self._supplying
                lead = f"Supplied `{own}` from" if supplied else "Replaced {code} with"
                self._note("replaced", f"{lead} the argument `{name}`.", self._first[own])
            if index in seen:
                self.replaced[name] = own
                later = (at for at in sorted(seen) if at > index and own in plan.does[at].changes)
                later = (at for at in later if "exists(" not in self.statements[at].text)
                if (again := next(later, None)) is not None:
                    self._note("info", changed_again(name), self.statements[again])

    def _report_late_changes(self, wanted: Collection[str], seen: Collection[int], plan: Plan) -> None:
        """A file that goes on to another analysis leaves a function seeing other values than at its own first call."""
        functions = {name for s in self.statements if s.is_definition for name in s.assigns if name in wanted}
        calls = (at for at, s in enumerate(self.statements) if at not in seen and s.facts[0].reads & functions)
        first_call = next(calls, len(self.statements))
        earlier = {name for does in plan.does[:first_call] for name in does.changes}
        for index in sorted(seen):
            if index > first_call and (names := plan.does[index].changes & earlier):
                text = (
                    f"Ran {{code}}, as source() would, so `{min(names)}` is no longer what it was at the file's own "
                    f"call on line {self.statements[first_call].line}."
                )
                self._note("info", text, self.statements[index])

    def _note(self, kind: str, text: str, statement: Statement) -> None:
        text = text.replace("{code}", quote(statement.text), 1)
        self.notes.append(self._reporter.note(kind, text, statement.path, statement.line))


def _until_cleared(statements: list[Statement], wanted: Collection[str]) -> list[Statement]:
    """An `rm(list = ls())` that would remove what is wanted ends the file."""
    assigning = (at for at, statement in enumerate(statements) if any(name in wanted for name in statement.assigns))
    last = max(assigning, default=len(statements))
    return statements[: next((at for at, s in enumerate(statements) if at > last and s.clears_all), None)]
