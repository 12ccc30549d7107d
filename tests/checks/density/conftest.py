import textwrap

import pytest

import bayesparity as bp

IMPORTS = {
    "pm.": "import pymc as pm",
    "pt.": "import pytensor.tensor as pt",
    "numpyro.": "import numpyro",
    "dist.": "import numpyro.distributions as dist",
    "jnp.": "import jax.numpy as jnp",
}


@pytest.fixture
def port(write):
    """Writes port.py, whose function `model` has this body from line 4 on. PyMC's is put inside a model."""

    def port(body, parameters="y"):
        body = textwrap.dedent(body).strip("\n")
        imports = "; ".join(["import numpy as np", *(line for word, line in IMPORTS.items() if word in body)])
        opening, ending = ("with pm.Model() as m:", "return m") if "pm." in body else ("if True:", "")
        write(
            "port.py",
            f"{imports}\ndef model({parameters}):\n    {opening}\n{textwrap.indent(body, ' ' * 8)}\n    {ending}\n",
        )
        return "port.py:model"

    return port


@pytest.fixture
def jags(write, port):
    """Checks the body of a JAGS model, which begins on line 2, against that of a Python one."""

    def jags(model, body, args=None, **keys):
        args = {"y": [1.2, 0.4, 2.2, 1.7, 0.9]} if args is None else args
        write("model.jags", f"model {{\n{textwrap.dedent(model).strip()}\n}}\n")
        return bp.check(r="model.jags", python=port(body, ", ".join([*args, *keys.get("at", ())])), args=args, **keys)

    return jags


@pytest.fixture
def blamed():
    def blamed(result):
        assert result.verdict == "fail", result.summary
        return [finding.quantity for finding in result.findings]

    return blamed


@pytest.fixture
def passes():
    def passes(result):
        assert (result.kind, result.verdict) == ("density", "pass"), (result.summary, result.findings)
        return " ".join(result.scope)

    return passes
