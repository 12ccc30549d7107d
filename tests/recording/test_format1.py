"""Recordings made by the first release. The verdicts here are those that it gave from them."""

import json
import shutil
from pathlib import Path

import pytest

import bayesparity as bp
from bayesparity.recording import format1
from bayesparity.recording.codec import Packed, unpack

RELEASED = Path(__file__).with_name("released")


def test_each_sort_of_evidence_gives_the_verdict_that_it_gave():
    checks = bp.check_suite(RELEASED / "suite.toml", r_mode="recorded").checks
    assert {one.name: (one.verdict, [found.quantity for found in one.findings]) for one in checks} == {
        "choices": ("pass", []),
        "fixed output": ("fail", ["third"]),
        "misprint": ("fail", ["location"]),
        "wrong update": ("fail", ["a"]),
        "step in R": ("pass", []),
        "helpers in R": ("pass", []),
        "intervals": ("pass", []),
    }


def test_a_changed_option_is_an_error_and_not_put_down_to_age(tmp_path):
    suite = shutil.copytree(RELEASED, tmp_path / "project") / "suite.toml"
    first, *_, step, _, _ = suite.read_text().split("[[check]]")[1:]
    suite.write_text(f"[[check]]{first.replace('= 8', '= 9')}[[check]]{step.replace('steps = 2', 'steps = 4')}")
    values, geweke = bp.check_suite(suite, r_mode="recorded").checks
    assert values.verdict == "error" and "`examples` changed from 8 to 9" in values.summary
    assert geweke.verdict == "error" and "`steps` changed from 2 to 4" in geweke.summary


def test_a_caught_error_keeps_its_type():
    old = ["object", "bayesparity.sides.recording.track:Failure", {"message": "No.", "kind": "SuiteError"}]
    _, (tree,) = format1.migrated({"sides": {}}, [json.dumps(old)])
    assert repr(unpack(Packed(tree, ())).error()) == "SuiteError('No.')"


@pytest.mark.parametrize("key", ["3 examples of {'x': print(1)}", "3 examples of {(}", "sequential {", "other"])
def test_a_key_that_is_not_plain_data_is_left_alone(key):
    index, _ = format1.migrated({"sides": {"r": [{"kept": {key: [0]}}]}}, ["1"])
    assert list(index["sides"]["r"][0]["kept"]) == [key]


def test_no_other_module_names_the_old_classes():
    sources = Path(bp.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if b"bayesparity.sides" in path.read_bytes()] == ["format1.py"]
