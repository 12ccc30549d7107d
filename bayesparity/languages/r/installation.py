"""Questions of our own about the installed R. Nothing here imports rpy2."""

from collections.abc import Iterable
from pathlib import Path

from bayesparity.core.side import Arguments, Call, Instrument, Setup, Side, Target
from bayesparity.core.values import Array, Record
from bayesparity.errors import SideError
from bayesparity.workers.hosts import host_for
from bayesparity.workers.live import LiveSide


def side_for(
    code: str, args: Arguments | None = None, instruments: tuple[Instrument, ...] = (), folder: Path | None = None
) -> Side:
    """A side that evaluates a question of our own in R, with the start-up files of a suite's `folder`."""
    target = Target("r", folder or Path(__file__).parent, code=code)
    return LiveSide(Setup("R", target, args or {}, timeout=60, instruments=instruments))


def r_problem() -> str | None:
    """Why R cannot be used from here, with the fix, or None where it can. R is started, and stays ready."""
    try:
        host_for("r").wait()
    except SideError as error:
        return str(error)
    return None


def package_versions(names: Iterable[str], folder: Path | None = None) -> dict[str, str]:
    """The version of each of these R packages that is installed. That of "base" is R's own."""
    code = """
        installed <- Filter(function(name) nzchar(system.file(package = name)), as.character(wanted))
        sapply(installed, utils::packageDescription, fields = "Version", simplify = FALSE)
    """
    with side_for(code, {"wanted": list(names)}, folder=folder) as side:
        (found,) = side.values([Call()])
    assert isinstance(found, Record)
    return {n: str(item.data[0]) for n, item in zip(found.names, found.items, strict=True) if isinstance(item, Array)}


def missing_packages(names: Iterable[str], folder: Path | None = None) -> list[str]:
    """Those of these R packages that are not installed, as seen from a suite's `folder`."""
    wanted = list(names)
    installed = package_versions(wanted, folder)
    return [name for name in wanted if name not in installed]


def how_to_install(package: str) -> str:
    return (
        f'Run `install.packages("{package}")` in R, or install r-cran-{package.lower()} with apt or '
        f"r-{package.lower()} from conda-forge."
    )
