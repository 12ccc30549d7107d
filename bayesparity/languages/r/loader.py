"""Loading a function, an expression or a script, and saying what each call of it has to do."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bayesparity.core.side import Setup
from bayesparity.errors import SuiteError
from bayesparity.languages.r.arguments import match_names, suggestion
from bayesparity.languages.r.convert import strings, to_r
from bayesparity.languages.r.embed import base, helpers, rinterface
from bayesparity.languages.r.news import Reporter
from bayesparity.languages.r.scratch import Scratch
from bayesparity.languages.r.statements import Facts, parse
from bayesparity.languages.r.toplevel import TopLevel


class Loaded:
    """`also` names variables that the code has been found to need, though its text does not show it."""

    def __init__(self, setup: Setup, scratch: Scratch, reporter: Reporter, also: Iterable[str] = ()) -> None:
        target = self._target = setup.target
        self.also = frozenset(also)
        self._offered = list(dict.fromkeys([*setup.args, *setup.varying]))
        self._parameters: dict[str, bool] = {}
        """Whether each of the function's parameters is required."""
        self._passed: dict[str, str] = {}
        """The arguments that go to the function or the expression itself, and its names for them."""
        self._jobs: dict[tuple[str, ...], Any] = {}
        scratch.start_over()
        self.top = TopLevel(setup, scratch, reporter)
        if target.module:
            self.top.accept(reporter.read(helpers["attach_package"](target.module)))
        helpers["start_over"](bool(target.path))
        if target.code is not None:
            self._load_code(target.code)
        elif target.function:
            self._load_function(target.function, reporter.shown(target.path) or f"The R package {target.module}")
        elif target.path and target.outputs:
            self.top.prepare_script(target.path, self._offered)
        else:
            raise SuiteError(
                'Say what to compare: a function, as in "reference.R:function", or a script\'s variables in `outputs`.'
            )
        self.names = self.top.replaced | self._passed
        """The code's own name for each argument that it takes."""
        self.wants_seed = self._parameters.get("seed", False) and "seed" not in self._passed.values()
        self._fixed = {self.names[name]: to_r(value) for name, value in setup.args.items() if name in self.names}

    def job(self, varying: tuple[str, ...]) -> Any:
        """What `answer` in calls.R needs for a call that gives these arguments."""
        if varying not in self._jobs:
            fixed = {own: value for own, value in self._fixed.items() if own not in varying}
            takes = {*self._passed.values(), *(["seed"] if self.wants_seed else [])}
            given = [own for own in (*fixed, *varying) if own in takes]
            repeats = self.top.repeats or any(own in varying for own in self.top.replaced.values())
            job = {
                "statements": base["list"](*self.top.prepared) if repeats else None,
                "stale": strings(self.top.stale),
                "code": self._code(given),
                "fixed": fixed,
                "varying": strings(varying),
                "in_scope": strings(given),
                "outputs": strings(self._target.outputs),
            }
            self._jobs[varying] = to_r(job)
        return self._jobs[varying]

    def _code(self, given: list[str]) -> Any:
        target = self._target
        if target.code is not None:
            return helpers["parse_code"](target.code)
        if not target.function:
            return None
        withheld = [own for own in self._parameters if own not in given and own.startswith(tuple(given))]
        return helpers["call_of"](target.function, to_r(target.module), strings(given), strings(withheld))

    def _load_code(self, code: str) -> None:
        reads: set[str] = set()
        assigned: set[str] = set()
        for statement in parse(code, Path("<r_code>"), "r_code"):
            now, later = statement.facts
            reads |= (now.reads | later.reads) - assigned
            assigned.update(statement.assigns)
        self._passed = match_names(self._offered, reads)
        reads = reads.difference(self._passed.values()).union(*map(self.top.spellings, self._target.outputs))
        self.top.run_for(Facts(self.also | reads), self._offered)

    def _load_function(self, name: str, where: str) -> None:
        definitions = [statement for statement in self.top.statements if statement.is_definition]
        definition = next((statement for statement in reversed(definitions) if name in statement.assigns), None)
        parameters = tuple(helpers["outline_function"](definition.handle)[0]) if definition else ()
        taken = match_names(self._offered, parameters)
        self.top.run_for(Facts(self.also | {name}), [other for other in self._offered if other not in taken])
        package = to_r(self._target.module)
        function = helpers["find_function"](name, package)
        if function.typeof == rinterface.RTYPES.NILSXP:
            known = helpers["function_names"](package)
            raise SuiteError(f"{where} has no function `{name}`.{suggestion(name, known, 'functions')}")
        required = helpers["parameters_of"](function, name)
        self._parameters = dict(zip(required.names, required, strict=True)) if len(required) else {}
        self._passed = match_names(self._offered, self._parameters.keys() - {"..."})
        if "..." in self._parameters:
            self._passed = {other: other for other in self._offered if other not in self.top.replaced} | self._passed
