"""What the pytest plugin imports once it meets a suite."""

SUFFIX = ".parity.toml"
