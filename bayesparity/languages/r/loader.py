"""Loading a function, an expression or a script, and saying what each call of it has to do."""

from collections.abc import Iterable
from typing import Any

from bayesparity.core.names import did_you_mean, match_arguments
from bayesparity.core.side import Setup
from bayesparity.core.values import Array, Value
from bayesparity.errors import SuiteError
from bayesparity.languages.quoting import changed_again
from bayesparity.languages.r.convert import strings, to_r
from bayesparity.languages.r.embed import helpers, rinterface
from bayesparity.languages.r.news import Outcome, Reporter
from bayesparity.results import Note
from bayesparity.workers.scratch import Scratch

_PARAMS = "params$"


class Loaded:
    def __init__(self, setup: Setup, scratch: Scratch, reporter: Reporter, killed: Iterable[str]) -> None:
        """`killed` holds the statements in which an earlier worker had to be killed."""
        self._setup, self._scratch, self._reporter = setup, scratch, reporter
        target = self._target = setup.target
        self._is_script = not target.function and target.code is None
        if self._is_script and not (target.path and target.outputs):
            raise SuiteError(
                'Say what to compare: a function, as in "reference.R:function", or a script\'s variables in `outputs`.'
            )
        self._given = list(dict.fromkeys([*setup.args, *setup.varying]))
        self._parameters: dict[str, bool] = {}
        """Whether each of the function's parameters is required."""
        self._passed: dict[str, str] = {}
        """The arguments that go to the function or the expression itself, and its names for them."""
        self._placed: dict[str, str] = {}
        """Likewise for those that replace or supply one of the file's variables."""
        self._assigned: list[str] = []
        self.notes: list[Note] = []
        if target.module:
            self._accept(helpers["attach_package"](target.module))
        helpers["remember_start"]()
        self._wanted = [target.function] if target.function else []
        if target.code is not None:
            self._wanted = _texts(self._accept(helpers["names_read_by"](strings([target.code]))))
            self._passed = match_arguments(self._given, self._wanted)
        if target.path:
            outputs, whole = strings(target.outputs), target.load == "whole"
            path = str(scratch.home / target.path.name)
            opened = helpers["open_file"](path, self._is_script, outputs, whole, strings(list(killed)))
            self._assigned = _texts(self._accept(opened))
        if target.function and target.code is None:
            self._passed = match_arguments(self._given, list(helpers["parameters_seen"](target.function)))
        self._opening_notes = self.notes
        self.load()

    def load(self) -> None:
        """Run the file, again if need be, until nothing that is known to be needed has been cut."""
        self._jobs: dict[tuple[str, ...], Any] = {}
        while not self._try_to_load():
            pass
        self.names = self._placed | self._passed
        """The code's own name for each argument that it takes."""
        self.wants_seed = self._parameters.get("seed", False) and "seed" not in self._passed.values()
        self._fixed = self._values(self.names)
        self._repeats = self._is_script or bool(helpers["file_draws"]()[0])
        if self._repeats:
            self._scratch.start_over()
        else:
            self._scratch.remember()

    def _try_to_load(self) -> bool:
        target, self.notes = self._target, list(self._opening_notes)
        placing = self._placing()
        if target.path:
            self._scratch.start_over()
            arguments, seed = to_r(self._values(placing)), self._setup.seed_of(-1)
            if self._is_script:
                self._check_outputs(self._accept(helpers["rehearse"](arguments, seed)))
            elif self._is_cut_short(helpers["load_file"](arguments, seed, strings(self._wanted))):
                return False
        if target.function and target.code is None:
            if self._is_cut_short(helpers["read_function"](target.function, to_r(target.module))):
                return False
            self._read_parameters(target.function)
            if not placing.keys().isdisjoint(self._passed):
                return False  # The file's text did not show that these are parameters.
        if target.path:
            again = to_r({name: changed_again(name) for name in placing})
            used = _texts(self._accept(helpers["report_arguments"](to_r(self._code([])), again)))
            self._placed = {name: placing[name] for name in used}
        if "..." in self._parameters:
            self._passed = {name: name for name in self._given if name not in self._placed} | self._passed
        return True

    def _placing(self) -> dict[str, str]:
        left = [name for name in self._given if name not in self._passed]
        named = [name for name in left if name not in self._setup.offered]
        params = [name.removeprefix(_PARAMS) for name in self._assigned if name.startswith(_PARAMS)]
        replacing = match_arguments(named, self._assigned)
        replacing |= {name: _PARAMS + own for name, own in match_arguments(named, params).items()}
        left = [name for name in left if name not in replacing]
        supplying = match_arguments(left, list(helpers["unset_names"]())) if left and self._is_script else {}
        left = [name for name in left if name not in supplying and name in named]
        passing = match_arguments(left, list(helpers["literal_names"]())) if left and self._is_script else {}
        helpers["expect_arguments"](to_r(replacing), to_r(supplying), to_r(passing))
        return replacing | supplying | passing

    def _values(self, names: dict[str, str]) -> dict[str, Any]:
        return {names[name]: to_r(value) for name, value in self._setup.args.items() if name in names}

    def _accept(self, flat: Any) -> Value:
        return self._keep(self._reporter.read(flat))

    def _keep(self, outcome: Outcome) -> Value:
        self.notes += outcome.notes
        return self._reporter.loaded(outcome)

    def _is_cut_short(self, flat: Any) -> bool:
        if not (outcome := self._reporter.read(flat)).needs:
            self._keep(outcome)
        return outcome.needs

    def _check_outputs(self, variables: Value) -> None:
        if not isinstance(variables, Array) or variables.data.dtype.kind != "U":
            return
        for output in self._target.outputs:
            if output != "stdout" and not match_arguments([output.partition("$")[0]], known := _texts(variables)):
                hint = _suggestion(output, known, "variables")
                where = self._reporter.shown(self._target.path)
                raise SuiteError(f"{where} never assigns `{output}` at top level.{hint}")

    def _read_parameters(self, name: str) -> None:
        required = helpers["state"]["parameters"]
        if required.typeof == rinterface.RTYPES.STRSXP:
            where = self._reporter.shown(self._target.path) or f"The R package {self._target.module}"
            raise SuiteError(f"{where} has no function `{name}`.{_suggestion(name, required, 'functions')}")
        self._parameters = dict(zip(required.names, required, strict=True)) if len(required) else {}
        self._passed = match_arguments(self._given, self._parameters.keys() - {"..."})

    def job(self, varying: tuple[str, ...]) -> Any:
        """What `answer` in calls.R needs for a call that gives these arguments."""
        if varying not in self._jobs:
            if not self._repeats and any(own in varying for own in self._placed.values()):
                self._repeats, self._jobs = True, {}
                self._scratch.start_over()
            fixed = {own: value for own, value in self._fixed.items() if own not in varying}
            takes = {*self._passed.values(), *(["seed"] if self.wants_seed else [])}
            given = [own for own in (*fixed, *varying) if own in takes]
            job = {
                "afresh": self._repeats,
                "code": self._code(given),
                "fixed": fixed,
                "copies": any(isinstance(value, rinterface.ListSexpVector) for value in fixed.values()),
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


def _texts(value: Value) -> list[str]:
    assert isinstance(value, Array)
    return list(value.data.tolist())


def _suggestion(name: str, known: Iterable[str], what: str) -> str:
    known = sorted(set(known))
    return did_you_mean(name, known) or (f" Its {what} are {', '.join(known)}." if 0 < len(known) <= 20 else "")
