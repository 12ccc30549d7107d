"""A suite's checks as pytest items, and the report of a pytest run."""

import dataclasses
import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from bayesparity.errors import BayesParityError, ParityError
from bayesparity.report import check_folder, check_from_json, check_text, check_to_json, write_reports
from bayesparity.results import NotRun
from bayesparity.sides.recording import recording_folder
from bayesparity.suite.execute import Settings, replay_command, run_entry
from bayesparity.suite.file import Entry, Suite, read_suite
from bayesparity.suite.run import Run


class SuiteFile(pytest.File):
    def collect(self) -> Iterator["CheckItem"]:
        try:
            suite = read_suite(self.path)
        except BayesParityError as error:
            raise self.CollectError(str(error)) from None
        seed, r_mode = self.config.getoption("parity_seed"), self.config.getoption("parity_r_mode")
        command = replay_command(["check", os.path.relpath(self.path)], seed, r_mode)
        settings = Settings(seed, suite.statistical_checks, r_mode, recording_folder(self.path), command=command)
        for entry in suite.entries:
            yield CheckItem.from_parent(self, name=entry.name, entry=entry, settings=settings)


class CheckItem(pytest.Item):
    def __init__(self, *, entry: Entry, settings: Settings, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._entry, self._settings = entry, settings
        self.carried: dict[str, Any] | None = None
        """The outcome in a form that xdist can send."""
        self.add_marker("parity")

    def runtest(self) -> None:
        outcome = run_entry(self._entry, self._settings)
        if isinstance(outcome, NotRun):
            self.carried = {"not_run": dataclasses.asdict(outcome)}
            pytest.skip(outcome.reason)
        if self.config.getoption("parity_report"):
            self.carried = {"result": check_to_json(outcome)}
        self.user_properties.append(("verdict", outcome.verdict))
        if any(source.mode == "recorded" for source in outcome.sources):
            self.user_properties.append(("r_mode", "recorded"))
        if outcome.exit_code:
            raise ParityError(check_text(outcome))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(ParityError) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Reporter:
    """Gathers the checks of every suite into one report."""

    def __init__(self, config: pytest.Config) -> None:
        self._folder = config.invocation_params.dir / config.getoption("parity_report")
        self._root, self._seed = config.rootpath, config.getoption("parity_seed")
        self._command = shlex.join(["pytest", *config.invocation_params.args])
        self._carried: dict[str, dict[str, Any]] = {}
        self._written: Path | None = None
        self._guarded(lambda: check_folder(self._folder))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # A check whose xdist worker died reports with no outcome, and stays in the report as unfinished.
        if ".parity.toml::" in report.nodeid and (carried := getattr(report, "parity", None)):
            self._carried[report.nodeid] = carried
        elif ".parity.toml::" in report.nodeid:
            self._carried.setdefault(report.nodeid, {})

    def pytest_sessionfinish(self) -> None:
        self._guarded(self._write)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._written:
            terminalreporter.write_line(f"bayesparity report: {self._written}")

    def _write(self) -> None:
        files = sorted({nodeid.partition("::")[0] for nodeid in self._carried})
        suites = [read_suite(self._root / file) for file in files]
        names = {
            nodeid: nodeid if len(files) > 1 else entry.name
            for file, suite in zip(files, suites, strict=True)
            for entry in suite.entries
            if (nodeid := f"{file}::{entry.name}") in self._carried
        }
        entries = [Entry(name, {}, self._root) for name in names.values()]
        run = Run(
            suites[0] if len(suites) == 1 else Suite("Parity checks", ()), entries, Settings(self._seed), self._command
        )
        for nodeid, name in names.items():
            carried = self._carried[nodeid]
            if carried:
                outcome = check_from_json(carried["result"]) if "result" in carried else NotRun(**carried["not_run"])
                run.add(dataclasses.replace(outcome, name=name))
        self._written = write_reports(run.result(), self._folder)

    @staticmethod
    def _guarded(action: Callable[[], None]) -> None:
        try:
            action()
        except BayesParityError as error:
            raise pytest.UsageError(str(error)) from None
