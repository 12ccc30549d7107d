"""Whatever R learned from the file system makes a recording stale when it changes, and nothing else does."""

import json
import shutil
from pathlib import Path

import pytest

import bayesparity as bp
from bayesparity.recording import recording_folder
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import read_suite


def write(name, text="1\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def record(keys):
    write("s.toml", f'[[check]]\nname = "c"\n{keys}')
    (entry,) = read_suite(Path("s.toml")).entries
    return run_entry(entry, Settings(r_mode="record", recordings=recording_folder(Path("s.toml").absolute())))


def record_code(r_code):
    write("code/ref.R", f"f <- function() {{ {r_code} }}")
    result = record('kind = "values"\nr = "code/ref.R:f"\npython_code = "1"')
    assert result.verdict == "pass", result.summary


def replay(r_mode="recorded"):
    return bp.check_suite("s.toml", r_mode=r_mode).checks[0]


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("code/data/a/y.csv")
    write("top.txt")
    write("code/settings.env", "ONE=1\n")
    Path("code/empty").mkdir()


CHANGES = {
    "a forked worker": ('parallel::mclapply(1:2, \\(i) scan("data/a/y.csv"), mc.cores = 2)[[2]]', "data/a/y.csv"),
    "a command": ("scan(pipe(\"cat < 'data/a/y.csv'\"))", "data/a/y.csv"),
    "a command's argument": ('as.numeric(system2("cat", "data/a/y.csv", stdout = TRUE))', "data/a/y.csv"),
    "a command's glob": ('sum(as.numeric(system("cat data/*/*.csv", intern = TRUE)))', "data/b/y.csv"),
    "a command's folder": ('length(system("ls data", intern = TRUE))', "data/y.csv"),
    "a copied folder": (
        'dir.create("w"); file.copy("data", "w", recursive = TRUE); scan("w/data/a/y.csv")',
        "data/a/y.csv",
    ),
    "a new link": ('file.symlink("data/a/y.csv", "link"); scan("link")', "data/a/y.csv"),
    "a moved file": ('file.rename("data/a/y.csv", "z"); scan("z")', "data/a/y.csv"),
    "a file appended to": ('cat(0, file = "data/a/y.csv", append = TRUE); sum(scan("data/a/y.csv"))', "data/a/y.csv"),
    "a file updated in place": ('y <- scan("data/a/y.csv"); cat(5, file = "data/a/y.csv"); y', "data/a/y.csv"),
    "an input beside an output": ('cat(1, file = "data/a/out.csv"); length(dir("data/a")) - 1', "data/a/z.csv"),
    "environment variables": ('readRenviron("settings.env"); as.numeric(Sys.getenv("ONE"))', "settings.env"),
    "a read that failed": ('tryCatch(scan("local.txt"), error = \\(e) 1)', "local.txt"),
    "a load that failed": ('tryCatch(load("fit.RData"), error = \\(e) 1)', "fit.RData"),
    "a cache": ('if (!file.exists("cache.rds")) saveRDS(1, "cache.rds"); readRDS("cache.rds")', "cache.rds"),
    "a folder": ('1 + dir.exists("more")', "more/y.csv"),
    "a file that hides another": ('scan("top.txt")', "top.txt"),
    "a recursive listing": ('length(list.files("data", recursive = TRUE))', "data/b/y.csv"),
    "a listing by absolute path": ('length(dir(normalizePath("data/a")))', "data/a/z.txt"),
    "a pattern": ('length(dir("data/a", "^[[:alpha:]][.](CSV|TSV)$", ignore.case = TRUE))', "data/a/z.tsv"),
    "an empty listing": ('1 + length(list.files("empty", "csv$"))', "empty/y.csv"),
    "a glob": ('length(Sys.glob("data/*/y.csv"))', "data/b/y.csv"),
    "a listing of folders": ('length(list.dirs("data", recursive = FALSE))', "data/b/y.csv"),
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_that_r_would_see_makes_it_stale(case):
    r_code, changed = CHANGES[case]
    record_code(r_code)
    assert replay().verdict == "pass"
    write(f"code/{changed}", "2\n")
    result = replay()
    assert result.verdict == "error"
    assert f"code/{changed.partition('/')[0]}" in result.summary


@pytest.mark.parametrize(
    ("r_code", "appears"),
    [
        ('if (!dir.exists("out")) dir.create("out"); 1', "code/out/plot.pdf"),
        ('writeLines("a", log <- file("log.txt")); close(log); 1', "code/log.txt"),
        ('length(list.files("data/a", "csv$"))', "code/data/a/notes.txt"),
        ('length(list.files("data/a"))', "code/data/a/.DS_Store"),
        ('length(list.files("data", recursive = TRUE))', "code/data/__pycache__/x.pyc"),
        ('length(grep("txt$", list.files("..")))', "reports/results.json"),
    ],
)
def test_a_change_that_cannot_matter_does_not(r_code, appears):
    record_code(r_code)
    write(appears)
    assert replay().verdict == "pass"


OUTPUTS = {
    "a log": 'cat("run\\n", file = "out/x.txt", append = TRUE); 1',
    "a command's output": 'system("echo 1 > out/x.txt"); scan("out/x.txt")',
    "a file removed first": 'if (file.exists("out/x.txt")) file.remove("out/x.txt")\ncat(1, file = "out/x.txt"); 1',
    "a copy": 'file.copy("data/a/y.csv", "out/x.txt", overwrite = TRUE); scan("out/x.txt")',
    "a listing of it": 'cat(1, file = "out/x.txt"); length(list.files("out"))',
    "an emptied folder": 'unlink("out", TRUE); dir.create("out"); 1 + length(dir("out")) + file.exists("out/x.txt")',
}


@pytest.mark.parametrize("left_over", [True, False], ids=["then cloned", "then run"])
@pytest.mark.parametrize("case", OUTPUTS)
def test_the_script_s_own_outputs_are_no_inputs(case, left_over):
    output = Path("code/out/x.txt")
    write(output, "7\n")
    if not left_over:
        output.unlink()
    record_code(f'if (!dir.exists("out")) dir.create("out")\n{OUTPUTS[case]}')
    shutil.rmtree(output.parent) if left_over else write(output, "7\n")
    result = replay()
    assert result.verdict == "pass", result.summary


def test_a_folder_that_goes_makes_it_stale():
    record_code('2 - dir.exists("data")')
    shutil.rmtree("code/data")
    assert "code/data went missing" in replay().summary


def test_a_command_sees_the_files_that_it_does_not_name():
    write("code/prepare.sh", "cd data && cat a/y.csv")
    record_code('as.numeric(system("sh prepare.sh", intern = TRUE))')
    write("top.txt", "2\n")
    assert replay().verdict == "pass"


def test_a_link_that_points_elsewhere_makes_it_stale():
    write("code/data/b/y.csv", "2\n")
    (link := Path("code/current")).symlink_to("data/a")
    record_code('scan("current/y.csv")')
    link.unlink()
    link.symlink_to("data/b")
    assert "code/current/y.csv changed" in replay().summary


def test_the_option_that_needs_other_answers_is_named():
    keys = 'r_code = "x"\npython_code = "x"\ngenerate.x = { int = [0, 90] }\nexamples = 10'
    record(keys)
    write("s.toml", Path("s.toml").read_text().replace("90", "99"))
    assert "`generate.x.int` changed from [0, 90] to [0, 99]" in replay().summary


def test_a_recording_serves_where_r_lacks_a_package():
    record('r_code = "1"\npython_code = "2"')
    write("s.toml", Path("s.toml").read_text() + f"\nrequires = {json.dumps(['notInstalled'])}")
    result = replay("auto")
    assert (result.verdict, result.sources[0].mode) == ("fail", "recorded")
