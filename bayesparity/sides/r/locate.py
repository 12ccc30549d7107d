"""Finding the R to embed."""


def r_environment() -> dict[str, str]:
    """The environment variables under which a process can embed the R on PATH."""
    return {}
