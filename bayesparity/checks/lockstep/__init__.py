"""Same algorithm? R's random variates are recorded and fed to the port, so the draws must be equal."""

from bayesparity.checks.lockstep.options import Options
from bayesparity.checks.lockstep.overrides import Replay, departures, head_start, not_run
from bayesparity.checks.lockstep.verdict import check

__all__ = ["Options", "Replay", "check", "departures", "head_start", "not_run"]
