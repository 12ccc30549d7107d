import dataclasses
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bayesparity.core.check import together
from bayesparity.core.side import Call
from bayesparity.errors import RecordingError, SideError, SuiteError
from bayesparity.recording import Recorder, archive, load_recording, prune_recordings, save_recording
from bayesparity.recording.evidence import Evidence, is_replayed
from bayesparity.results import Note
from bayesparity.workers.live import LiveSide

TAPE = SimpleNamespace(name="tape")
TALLY = Evidence("tally")
DRAWS_IN_FORMAT_1 = [2.06747197080023, 0.7788841784912066]


def folder_of(setup):
    return setup.target.folder / "suite.recording"


def draws(side, runs, **args):
    return [value.data.tolist() for value in side.values([Call(run, args) for run in runs])]


def ask(side):
    """One of everything that a check can do with a side."""
    taped = side.variant(instruments=(TAPE,))
    return {
        "runs": draws(side, range(3)),
        "other arguments": draws(side, [0], n=2),
        "evidence": next(taped.run([Call()])).evidence,
        "other seed": draws(side.variant(seed=side.setup.seed + 1), [0]),
        "kept": TALLY.of(side, lambda: (draws(side, [100]), draws(taped, [100])), runs=100),
        "kept by a variant": TALLY.of(taped, lambda: 1, runs=100),
    }


def record(side, use=ask, name="fit"):
    with Recorder(side) as recorder:
        result = use(recorder)
    return result, save_recording(folder_of(side.setup), name, {"reference": recorder})


def play(setup, name="fit"):
    return load_recording(folder_of(setup), name, {"reference": setup})["reference"]


def with_target(setup, **changes):
    return dataclasses.replace(setup, target=dataclasses.replace(setup.target, **changes))


def test_a_replay_answers_as_the_live_side_did_whatever_the_seed(sampler, setup):
    recorded, _ = record(sampler(setup))
    player = play(dataclasses.replace(setup, seed=99, timeout=1))
    assert ask(player) == recorded == ask(sampler(setup))
    assert is_replayed(player) and player.setup.seed == 7
    live = sampler(setup).describe()
    assert player.describe() == dataclasses.replace(live, source=dataclasses.replace(live.source, mode="recorded"))


def test_a_recording_survives_a_move_and_new_line_ends(sampler, setup):
    recorded, _ = record(sampler(setup))
    moved = setup.target.folder.rename(setup.target.folder.with_name("elsewhere"))
    (moved / "model.R").write_bytes((moved / "model.R").read_bytes().replace(b"\n", b"\r\n"))
    assert ask(play(with_target(setup, folder=moved, path=moved / "model.R"))) == recorded


def test_changing_an_answer_changes_no_later_one(sampler, setup):
    record(sampler(setup), lambda side: next(side.values([Call()])).data.fill(0))
    player = play(setup)
    next(player.values([Call()])).data.fill(0)
    assert draws(player, [0]) == draws(sampler(setup), [0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: (s.target.folder / "model.R").write_text("fit <- 1") and s, "model.R changed"),
        (lambda s: (s.target.folder / "data.csv").write_text("y\n2\n") and s, "data.csv changed"),
        (lambda s: (s.target.folder / "data.csv").unlink() or s, "data.csv went missing"),
        (lambda s: dataclasses.replace(s, args={**s.args, "n": 6}), "the argument `n` changed from 5 to 6"),
        (lambda s: dataclasses.replace(s, args={"n": 5, "y": np.ones(99)}), "the argument `y` changed"),
        (lambda s: dataclasses.replace(s, args={"n": 5}), "the argument `y` is no longer given"),
        (lambda s: dataclasses.replace(s, args={**s.args, "k": None}), "the argument `k` is new"),
        (lambda s: with_target(s, function="fit2"), "the function changed from 'fit' to 'fit2'"),
        (lambda s: with_target(s, code="fit(3)"), "the expression is new"),
        (lambda s: dataclasses.replace(s, instruments=(TAPE,)), "the instrument is new"),
    ],
)
def test_a_stale_recording_names_just_what_changed(sampler, setup, change, message):
    record(sampler(setup))
    with pytest.raises(RecordingError, match=rf"since it was made, {message}\. Run `bayesparity record \S*suite.toml`"):
        play(change(setup))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda side: draws(side, [3]), "it holds 3 runs of R, and the check now needs another"),
        (lambda side: draws(side, [100]), "it holds 3 runs"),
        (lambda side: draws(side.variant(instruments=(TAPE,)), [100]), "it holds 1 run of"),
        (lambda side: draws(side, [0], n=9), "no answer of R for n = 9"),
        (lambda side: TALLY.of(side, int, runs=200), r'needs "tally {"runs": 200}".*it has "tally {"runs": 100}"'),
        (lambda side: draws(side.variant(seed=0), [0]), "the seed changed"),
    ],
)
def test_what_was_not_recorded_is_refused_even_if_a_check_catches_it(sampler, setup, use, message):
    record(sampler(setup))
    player = play(setup)
    with pytest.raises(RecordingError, match=message):
        use(player)
    with pytest.raises(RecordingError, match=message):
        player.describe()


def test_a_crash_that_a_check_caught_is_met_again(sampler, setup):
    def use(side):
        for attempt in (lambda: draws(side, [0], n=-1), lambda: TALLY.of(side, lambda: draws(side, [1], n=-1))):
            with pytest.raises(SideError, match=r"^It crashed\.$"):
                attempt()

    record(sampler(setup), use)
    use(play(setup))


def test_calls_from_another_thread_are_not_lost_during_a_keep(sampler, setup):
    inside, asked = threading.Event(), threading.Event()

    def use(side):
        def beside():
            inside.wait()
            draws(side, [0])
            asked.set()

        together(lambda: TALLY.of(side, lambda: inside.set() or asked.wait()), beside)

    record(sampler(setup), use)
    assert draws(play(setup), [0]) == draws(sampler(setup), [0])


def test_damage_anywhere_is_noticed(sampler, setup):
    _, path = record(sampler(setup))
    whole = path.read_bytes()
    flipped = [
        whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in [*range(0, len(whole), 37), len(archive.MAGIC) + 5]
    ]
    for damaged in [b"", whole[:30], whole[:-1], whole.replace(b"\n", b"\r\n") + b"\r", *flipped]:
        path.write_bytes(damaged)
        with pytest.raises(RecordingError, match=r"damaged.*bayesparity record"):
            play(setup)
    assert record(sampler(setup))[1].read_bytes() == whole


def test_a_missing_newer_or_unfetched_recording(sampler, setup):
    with pytest.raises(RecordingError, match=r'"fit" has no recording.*bayesparity record'):
        play(setup)
    _, path = record(sampler(setup))
    with pytest.raises(RecordingError, match="Truth was not recorded"):
        load_recording(folder_of(setup), "fit", {"truth": dataclasses.replace(setup, label="Truth")})
    path.write_bytes(path.read_bytes().replace(archive.MAGIC + b"\0\2", archive.MAGIC + b"\0\3"))
    with pytest.raises(RecordingError, match="format 3, which needs a newer bayesparity"):
        play(setup)
    path.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(RecordingError, match="git lfs pull"):
        play(setup)


def test_the_bytes_depend_on_neither_order_nor_time(sampler, setup):
    _, path = record(sampler(setup), lambda side: (draws(side, [0, 1]), draws(side, [0], n=2)))
    first = path.read_bytes()
    path.unlink()
    record(sampler(setup), lambda side: (draws(side, [0], n=2), draws(side, [1, 0, 1])))
    assert path.read_bytes() == first


def test_notes_change_the_file_only_if_more_than_their_timing_does(sampler, setup):
    def recorded(*notes):
        class Noting(sampler):
            def describe(self):
                return dataclasses.replace(super().describe(), notes=notes)

        return record(Noting(setup))[1].read_bytes()

    warnings = Note("warning", "a"), Note("warning", "b")
    first = recorded(*warnings, Note("skipped", "Cut after 2.1 s."))
    assert first == recorded(Note("skipped", "Cut after 2.3 s."), *warnings[::-1]) == recorded(*warnings)
    assert "Cut after 2.1 s." in [note.text for note in play(setup).describe().notes]
    assert first != recorded(warnings[0])


def test_recordings_are_compact(sampler, setup):
    _, small = record(sampler(setup), lambda side: draws(side, range(3000), n=1), "small")
    _, large = record(sampler(setup), lambda side: draws(side, range(4), n=25_000), "large")
    assert small.stat().st_size < 3000 * 20
    assert large.stat().st_size < 0.9 * 8 * 100_000


def test_any_name_gets_a_file_of_its_own_and_only_stale_ones_are_pruned(sampler, setup):
    names = ["fit", "Fit", "../fit", "a/b", "a:b", "CON", "σ²", "x" * 500]
    paths = [record(sampler(setup), name=name)[1] for name in names]
    folder = folder_of(setup)
    assert len({path.name.lower() for path in paths}) == len(names) and set(folder.iterdir()) == set(paths)
    theirs = [folder / "notes.txt", folder / "mine-0123abcd.bprec", folder / "copy of fit.bprec"]
    for path, content in zip(theirs, [b"a", b"b", paths[0].read_bytes()], strict=True):
        path.write_bytes(content)
    assert set(prune_recordings(folder, names[:2])) == set(paths[2:])
    assert set(folder.iterdir()) == {*paths[:2], *theirs}


def test_a_side_that_does_not_load_is_not_saved(setup):
    broken = with_target(setup, function="absent")
    with Recorder(LiveSide(broken)) as recorder, pytest.raises(SuiteError):
        draws(recorder, [0])
    with pytest.raises(RecordingError, match=r"(?s)R was not recorded.*absent"):
        save_recording(folder_of(setup), "fit", {"reference": recorder})
    assert not folder_of(setup).exists()


def test_files_that_r_sources_or_reads_in_a_call_are_watched(setup):
    folder = setup.target.folder
    (folder / "model.R").write_text(
        'source("more.R")\nfit <- function(n, y) rnorm(n, shift + read.csv("data.csv")$y)\n'
    )
    (folder / "more.R").write_text("shift <- 100\n")
    recorded, _ = record(LiveSide(setup), lambda side: draws(side, [0, 1]))
    assert draws(play(setup), [0, 1]) == recorded and np.mean(recorded) > 95
    assert "R" in play(setup).describe().source.versions
    (folder / "more.R").write_text("shift <- 200\n")
    (folder / "data.csv").write_text("y\n2\n")
    with pytest.raises(RecordingError, match=r"since it was made, data\.csv changed, and more\.R changed\."):
        play(setup)


def test_a_recording_in_format_1_opens(setup):
    """The file must never be made again: it stands for those that users have committed."""
    folder = Path(__file__).with_name("format-1.recording")
    player = load_recording(folder, "fit", {"reference": setup})["reference"]
    answer = next(player.variant(instruments=(TAPE,)).run([Call(1, {"n": 2})]))
    assert (answer.value.data.tolist(), answer.drew, answer.evidence) == (DRAWS_IN_FORMAT_1, True, {"tape": "tape"})
    kept = Evidence("everything").of(player, dict)
    assert kept["plain"] == (None, True, 2**70, float("inf"), "σ²", [1.5], frozenset({1}))
    assert kept["frame"].to_dict("list") == {"x": [1, 2], "g": ["a", "b"]}
    matrix, opaque, law = kept["record"].items
    assert (matrix.data.tolist(), matrix.labels) == ([[0, 1], [2, 3], [4, 5]], (None, ("a", "b")))
    assert (opaque.description, law.sd) == ("a function", 1)
    assert player.describe().source.versions == {"R": "4.2.2", "coda": "0.19"}
