"""Same algorithm? R's random variates are recorded and fed to the port, so the draws must be equal."""

from bayesparity.checks.lockstep.options import Options
from bayesparity.checks.lockstep.overrides import departures, head_start
from bayesparity.checks.lockstep.verdict import check

__all__ = ["Options", "check", "departures", "head_start"]
