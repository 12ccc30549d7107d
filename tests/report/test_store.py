import json
import math
from pathlib import Path

import numpy as np
import pytest

from bayesparity.errors import InputError
from bayesparity.report import check_folder, check_from_json, check_to_json, read_results, write_page, write_reports
from bayesparity.results import CheckResult, RunResult, Table

NAMES = ["index.html", "junit.xml", "results.json", "summary.md"]


def strictly(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"bare {name}"))


def test_results_are_strict_json_and_read_back_equal(run, hostile_run, tmp_path):
    for original in (run, hostile_run):
        write_reports(original, tmp_path)
        stored = strictly((tmp_path / "results.json").read_text(encoding="utf-8"))
        assert (stored["schema"], stored["exit_code"]) == (1, 1)
        assert [check["verdict"] for check in stored["checks"]] == [check.verdict for check in original.checks]
        # repr, since NaN is not equal to itself.
        assert repr(read_results(tmp_path / "results.json")) == repr(original)


def test_cells_keep_their_types():
    row = ("NaN", math.nan, "Infinity", -math.inf, "1.50", 1, 1.0, -0.0, 2**70, 5e-324, None)
    check = CheckResult("values", "pass", "", tables=(Table("", (), (row,)),))
    assert repr(check_from_json(check_to_json(check)).tables[0].rows[0]) == repr(row)


def test_numpy_numbers_are_stored_as_numbers():
    row = (np.int64(3), np.float32(0.5), np.float64("inf"))
    check = CheckResult("values", "pass", "", tables=(Table("", (), (row,)),), counts={"runs": np.int32(2)})
    restored = check_from_json(check_to_json(check))
    assert (restored.tables[0].rows, restored.counts) == (((3, 0.5, math.inf),), {"runs": 2})


def test_a_schema_1_file_opens(tmp_path):
    """The file stands for those that users have kept. Never write it afresh."""
    stored = read_results(Path(__file__).with_name("schema1.json"))
    assert [check.verdict for check in stored.checks] == ["pass", "known", "fail", "inconclusive", "error"]
    assert stored.checks[1].diagnoses[0].code == "reciprocal"
    assert stored.checks[2].sources[0].mode == "recorded"
    assert stored.checks[2].estimates[1].error == 0.01
    assert stored.checks[0].tables[0].rows[2] == ("down", -math.inf)
    assert "The paper prints the precision." in write_reports(stored, tmp_path).read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_reformatted_file_with_later_keys_opens(run, tmp_path, encoding):
    write_reports(run, tmp_path)
    path = tmp_path / "results.json"
    fields = json.loads(path.read_bytes()) | {"added later": 1}
    path.write_text(json.dumps(fields, indent=2, sort_keys=True), encoding=encoding, newline="\r\n")
    assert repr(read_results(tmp_path)) == repr(run)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b"\x89PNG\xff", "not JSON"),
        (b'{"schema": 1, "checks": [{"kind"', "cut short"),
        pytest.param(b"[" * 100_000, "not JSON", id="nested"),
        (b"[1, 2]", "not a results file"),
        (b'{"schema": "1", "checks": []}', "not a results file"),
        (b'{"schema": 2, "results": []}', "schema 2.*Upgrade"),
        (b'{"schema": 1, "title": "", "checks": [{"kind": "", "verdict": "ok"}]}', r"checks\[0\]\.verdict"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "old.json").write_bytes(content)
    with pytest.raises(InputError, match=f"old.json.*{cause}"):
        read_results(tmp_path / "old.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*results\.json"):
        read_results(tmp_path)


def test_a_report_replaces_the_last_and_leaves_nothing_else(run, tmp_path):
    folder = tmp_path / "new" / "reports"
    check_folder(folder)
    assert not folder.exists()
    write_reports(RunResult("First", ()), folder)
    assert write_reports(run, folder) == folder / "index.html"
    assert sorted(path.name for path in folder.iterdir()) == NAMES
    assert read_results(folder).title == run.title


def test_the_same_results_give_the_same_bytes(run, tmp_path):
    write_reports(run, tmp_path / "a")
    write_reports(read_results(tmp_path / "a"), tmp_path / "b")
    for name in NAMES:
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


@pytest.mark.parametrize("name", NAMES)
def test_a_users_file_is_never_replaced(run, tmp_path, name):
    mine = "My notes on <!-- Written by bayesparity. -->"
    (tmp_path / name).write_text(mine)
    attempts = (
        lambda: check_folder(tmp_path),
        lambda: write_reports(run, tmp_path),
        lambda: write_page("Fit", [], [], tmp_path / name),
    )
    for attempt in attempts:
        with pytest.raises(InputError, match=f"{name} was not written by bayesparity"):
            attempt()
    assert [path.read_text() for path in tmp_path.iterdir()] == [mine]


def test_a_page_does_not_replace_the_report_of_a_run(run, tmp_path):
    page = write_reports(run, tmp_path / "run")
    with pytest.raises(InputError, match="report of a run"):
        write_page("Fit", [], [], page)
    for title in ("First", "Second"):
        page = write_page(title, [], [], tmp_path / "fit" / "index.html")
    assert "<h1>Second</h1>" in page.read_text(encoding="utf-8")


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        check_folder(tmp_path / "out" / "reports")
