"""A suite's checks as pytest items."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from bayesparity.errors import BayesParityError, ParityError
from bayesparity.recording import recording_folder
from bayesparity.report import check_text, check_to_json
from bayesparity.results import NotRun
from bayesparity.suite.execute import Settings, replay_command
from bayesparity.suite.file import Entry, Suite, read_suite
from bayesparity.suite.run import run_among_others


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
            yield CheckItem.from_parent(self, name=entry.name, suite=suite, entry=entry, settings=settings)


class CheckItem(pytest.Item):
    def __init__(self, *, suite: Suite, entry: Entry, settings: Settings, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._suite, self._entry, self._settings = suite, entry, settings
        self.carried: dict[str, Any] | None = None
        """The outcome in a form that xdist can send."""
        self.add_marker("parity")

    def runtest(self) -> None:
        outcome = run_among_others(self._entry, self._settings)
        if self.config.getoption("parity_report"):
            suite = self._suite
            self.carried = {"heading": (suite.title, suite.description, list(map(dataclasses.asdict, suite.sections)))}
            if isinstance(outcome, NotRun):
                self.carried["not_run"] = dataclasses.asdict(outcome)
            else:
                self.carried["result"] = check_to_json(outcome)
        if isinstance(outcome, NotRun):
            self.user_properties.append(("verdict", "not run"))
            pytest.skip(outcome.reason)
        self.user_properties.append(("verdict", outcome.verdict))
        if any(source.mode == "recorded" for source in outcome.sources):
            self.user_properties.append(("r_mode", "recorded"))
        if outcome.exit_code:
            raise ParityError(check_text(outcome))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(ParityError) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
