"""What kinds declare, and what happens when a recording is older than a declaration."""

import ast
import dataclasses
import enum
import importlib
import json
import re
import shutil
from pathlib import Path

import pytest

import bayesparity as bp
from bayesparity.checks import values
from bayesparity.core.side import Call
from bayesparity.errors import RecordingError, SideError
from bayesparity.recording import archive, recording_folder
from bayesparity.recording.codec import Packed, pack, unpack
from bayesparity.recording.evidence import Evidence
from bayesparity.recording.folder import recording_path
from bayesparity.recording.schema import COMMON, Choice, MissingField, Struct
from bayesparity.suite import coverage
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import BUILT_IN, read_suite

PACKAGE = Path(bp.__file__).parent
PROJECT = Path(__file__).with_name("project")
PROBE = Evidence("values.probe")


def declared():
    found = [coverage._COVERAGE]
    for path in sorted(PACKAGE.glob("checks/*/recorded.py")):
        module = importlib.import_module(f"bayesparity.checks.{path.parent.name}.recorded")
        unwrapped = (getattr(one, "evidence", one) for one in vars(module).values())
        found += [one for one in unwrapped if isinstance(one, Evidence)]
    return found


def test_only_each_kind_s_recorded_module_knows_about_recording():
    assert all((folder / "recorded.py").is_file() for folder in PACKAGE.glob("checks/[a-z]*/"))
    knowing = []
    for layer in ("checks", "align", "diagnose", "inputs", "stats"):
        for path in sorted(set((PACKAGE / layer).rglob("*.py")) - set(PACKAGE.glob("checks/*/recorded.py"))):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                imports = isinstance(node, ast.Import | ast.ImportFrom)
                if (imports and re.search(r"\brecording\b|RecordingError", ast.unparse(node))) or (
                    isinstance(node, ast.Attribute) and node.attr in ("keep", "exhaustive", "live")
                ):
                    knowing.append(f"{path}:{node.lineno}")
    assert knowing == []


def test_tags_are_distinct_and_every_field_is_declared():
    evidence = declared()
    types = {*COMMON, *(one for piece in evidence for one in piece.schema)}
    assert len({piece.tag for piece in evidence}) == len(evidence) > 20
    assert len({one.tag for one in types}) == len(types)
    assert all(one.attributes for one in types if isinstance(one, Struct))


class Reason(enum.StrEnum):
    SLOW = "slow"


@dataclasses.dataclass
class Before:
    size: int
    reason: Reason


class Cause(enum.Enum):
    SLUGGISH = "slow"


@dataclasses.dataclass
class After:
    count: int
    reason: Cause = None
    depth: int = 0


PACKED = pack(Before(3, Reason.SLOW), [Struct("thing", Before, "size reason"), Choice("reason", Reason)])


def test_classes_fields_and_members_can_be_renamed():
    assert not re.search("Before|Reason|SLOW|test_", PACKED.tree)
    schema = [Struct("thing", After, "size=count reason", optional="depth"), Choice("reason", Cause)]
    assert unpack(PACKED, schema) == After(3, Cause.SLUGGISH, 0)
    assert unpack(PACKED, [Struct("thing", After, "size=count", unstored="reason depth", retired="reason")]) == After(3)


def test_a_new_field_is_missing_even_if_it_has_a_default():
    with pytest.raises(MissingField, match="`depth` in `thing`"):
        unpack(PACKED, [Struct("thing", After, "size=count reason depth"), Choice("reason", Cause)])


def test_nothing_undeclared_is_stored_or_read():
    with pytest.raises(RecordingError, match="differ in depth"):
        pack(After(1), [Struct("thing", After, "count reason")])
    with pytest.raises(RecordingError, match="needs a tag"):
        pack(Reason.SLOW)
    trees = [["object", "bayesparity.results:Note", {}], ["struct", "opaque", {"description": "", "colour": 1}]]
    for tree in (PACKED.tree, *map(json.dumps, trees)):
        with pytest.raises(RecordingError, match="cannot read"):
            unpack(Packed(tree, ()))


def test_all_of_the_shipped_recording_fits_today_s_schema():
    by_tag = {piece.tag: piece for piece in declared()}
    retired = {"values.noise", "distribution.noise", "sequential.noise"}
    for path in recording_folder(BUILT_IN).iterdir():
        reader = archive.Reader(path.read_bytes())
        for track in (track for tracks in reader.index["sides"].values() for track in tracks):
            for key, reference in track["kept"].items():
                tag = key.split()[0]
                assert (
                    tag in retired or unpack(reader.get(reference), by_tag[tag].schema) is not None or tag == "coverage"
                )


def run(r_mode="recorded", name="values"):
    suite = read_suite(Path("suite.toml").absolute())
    (entry,) = [entry for entry in suite.entries if entry.name == name]
    return run_entry(entry, Settings(1, suite.statistical_checks, r_mode, recording_folder(suite.path)))


def edit(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


def version():
    return archive.Reader(recording_path(Path("suite.recording"), "values").read_bytes()).version


@pytest.fixture
def _format_1(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(PROJECT, tmp_path / "project"))


@pytest.fixture
def needing(monkeypatch, _format_1):
    """Makes `values` ask more of R, as a later release would."""
    check = values.check

    def needing(ask):
        monkeypatch.setattr(values, "check", lambda sides, *rest: (ask(sides.reference), check(sides, *rest))[1])

    return needing


def swallowed(side):
    try:
        PROBE.of(side, int)
    except SideError:
        return


def test_new_evidence_is_inconclusive_in_either_format_until_it_is_recorded(needing):
    assert (version(), run("record").verdict, version()) == (1, "pass", 2)
    needing(lambda side: PROBE.of(side, int))
    result = run()
    assert result.verdict == "inconclusive" and "`values.probe`" in result.summary
    assert "bayesparity record suite.toml" in result.next_step
    assert (run("record").verdict, run().verdict) == ("pass", "pass")


@pytest.mark.parametrize(
    "ask",
    [
        swallowed,
        lambda side: list(side.run([Call(7)])),
        lambda side: list(side.variant(seed=0).run([Call()])),
    ],
    ids=["caught", "call", "variant"],
)
def test_whatever_format_1_lacks_leaves_only_that_check_inconclusive(needing, ask):
    needing(ask)
    edit("port.py", "ddof=1 - BUG", "ddof=0")
    assert (run().verdict, run(name="sequential").verdict) == ("inconclusive", "pass")


def test_evidence_for_a_pass_spares_a_fail_but_not_a_known_one(needing):
    needing(lambda side: PROBE.for_a_pass(side, int))
    assert run().verdict == "inconclusive"
    edit("port.py", "BUG = 0", "BUG = 1")
    failed = run()
    assert failed.verdict == "fail"
    known = f'known = {{ quantity = "{failed.findings[0].quantity}", reason = "ddof" }}'
    edit("suite.toml", "examples = 20", f"examples = 20\n{known}")
    needing(lambda _: None)
    assert run("record").verdict == "known"
    needing(lambda side: PROBE.for_a_pass(side, int))
    assert run().verdict == "inconclusive"


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "message"),
    [
        ("values", "suite.toml", "examples = 20", "examples = 21", "`examples` changed from 20 to 21"),
        ("values", "model.R", "sd(x)", "var(x)", "model.R changed"),
        ("calibration", "suite.toml", "replicates = 800", "replicates = 800\nburn_in = 5", "`burn_in` is new"),
    ],
)
def test_a_stale_recording_is_an_error(_format_1, name, file, old, new, message):
    assert run("record", name).verdict == "pass"
    edit(file, old, new)
    result = run(name=name)
    assert result.verdict == "error" and message in result.summary


@pytest.mark.parametrize("name", [".Rprofile", ".Renviron"])
def test_format_1_cannot_vouch_for_start_up_files(_format_1, name):
    Path(name).write_text("# nothing\n")
    result = run()
    assert result.verdict == "inconclusive" and name in result.summary
