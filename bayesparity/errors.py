"""Exceptions. Each message is written for the user: it names the cause and, where there is one, the fix."""


class BayesParityError(Exception):
    """Base of every error that is shown as a message rather than a traceback."""


class InputError(BayesParityError, ValueError):
    """Data, a table or an argument cannot be used as given."""


class SuiteError(BayesParityError, ValueError):
    """A suite file or a call describes a check that cannot be run."""


class SideError(BayesParityError):
    """A side could not be loaded, or it raised, crashed or timed out."""


class RecordingError(SideError):
    """A recording of R is missing, stale or damaged."""


class ParityError(AssertionError):
    """`assert_parity` did not establish agreement."""
