"""Nothing that a side does reaches the user's files, and all that it writes can be read back."""

import pytest

import bayesparity as bp
from bayesparity.workers.landlock import landlock_version

needs_landlock = pytest.mark.skipif(not landlock_version(), reason="this kernel has no Landlock")
HEAD = "import ctypes, os, shutil, sqlite3, subprocess, pathlib, numpy as np, pandas as pd\n"
COMPILED_WRITE = """
libc = ctypes.CDLL(None, use_errno=True)
if (handle := libc.open({}.encode(), os.O_WRONLY | os.O_TRUNC)) < 0: raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
libc.write(handle, b"2", 1); libc.close(handle)
"""  # noqa: E501


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Checks that a script leaves x at 2, beside a project and a folder outside it whose files all hold 1."""
    for name in ("project/old.txt", "stored/old.txt", "stored/deep/old.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")
    (tmp_path / "project" / "link").symlink_to(tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "project")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(source, is_kept=True, **keys):
        places = f"P, S = {str(tmp_path / 'project')!r}, {str(tmp_path / 'stored')!r}\n"
        (tmp_path / "project" / "port.py").write_text(HEAD + places + source)
        before = files()
        result = bp.check(r_code="list(x = 2)", python="port.py", python_outputs=["x"], kind="values", **keys)
        assert (files() == before) == is_kept
        return result

    return run


WRITES = {
    "absolute": "np.savetxt(S + '/old.txt', [2]); x = np.loadtxt('../stored/old.txt')",
    "append": "print('+1', file=open(S + '/old.txt', 'a'), flush=True); x = eval(open(S + '/old.txt').read())",
    "through a link": "pathlib.Path('link/old.txt').write_text('2'); x = int(open(S + '/old.txt').read())",
    "remove": "os.remove(S + '/old.txt'); x = 1 + (os.listdir(S) == ['deep'] and not os.path.exists('link/old.txt'))",
    "remove a tree": "shutil.rmtree(S); x = 2 - os.path.exists(S + '/deep/old.txt')",
    "move a folder": "os.rename(S + '/deep', P + '/new'); x = int(open('new/old.txt').read()) + len(os.listdir(S))",
    "copy a tree": "shutil.copytree(S, P + '/new'); x = len(list(pathlib.Path(P, 'new').rglob('*.txt')))",
    "new folders": "os.makedirs(S + '/a/b'); pd.Series([2]).to_csv(S + '/a/b/c'); x = pd.read_csv(S + '/a/b/c')['0']",
    "database": "x = sqlite3.connect(S + '/a.db').execute('create table t (x)').execute('select 2').fetchone()[0]",
    "command": "os.system(f'echo 2 > {S}/old.txt'); x = int(subprocess.check_output(['cat', S + '/old.txt']))",
    "command in place": "subprocess.run('sed -i s/1/2/ old.txt', shell=True); x = int(open(P + '/old.txt').read())",
    "import": "import sys; print('x = 2', file=open(S + '/m.py', 'w'), flush=True); sys.path += [S]; from m import x",
    "temporary": "open(name := os.environ['TMPDIR'] + '/a', 'a').write('ab'); x = os.path.getsize(name)",
    "compiled": "x = int(open('old.txt').read())" + COMPILED_WRITE.format("'old.txt'") + "x *= np.loadtxt('old.txt')",
}


@pytest.mark.parametrize("source", WRITES.values(), ids=WRITES)
def test_a_write_by_any_path_is_read_back_and_undone(run, source):
    result = run(source)
    assert result.verdict == "pass", result.summary


@needs_landlock
@pytest.mark.parametrize(
    "source",
    [
        COMPILED_WRITE.format("(S + '/old.txt')"),
        "os.system(f'rm {S}/old.txt')\n",
        "subprocess.run(['rm', S + '/old.txt'], capture_output=True)\n",
    ],
)
def test_compiled_code_and_commands_are_denied_the_rest_unless_a_folder_is_writable(run, source):
    result = run(source + "x = 2")
    assert (result.verdict, "`writable" in result.summary) == ("error", True)
    assert run(source + "x = 2", is_kept=False, writable=["../stored"]).verdict == "pass"
