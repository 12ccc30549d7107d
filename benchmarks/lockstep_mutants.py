"""How many mechanical mutants lockstep catches, and how many faithful rewrites it fails.

    python benchmarks/lockstep_mutants.py [SAMPLER ...]

A mutant counts when it runs and, on the same real random numbers, returns something else than its original. It is
caught when the verdict is `fail`.
"""

import ast
import dataclasses
import os
import re
import sys
from collections import Counter
from pathlib import Path

import pandas as pd

from bayesparity.align.compare import Tolerance, agree
from bayesparity.align.outputs import pair_outputs
from bayesparity.checks import lockstep
from bayesparity.core.check import Context, Matching, Sides
from bayesparity.core.side import Call, Setup, Side, Target
from bayesparity.errors import BayesParityError
from bayesparity.report.sentences import worded
from bayesparity.workers.live import LiveSide

ROOT = Path(__file__).parents[1]
PORTS = ROOT / "benchmarks/lockstep_ports"
# Compiling each mutant of our own kernels would take a second.
os.environ["NUMBA_DISABLE_JIT"] = "1"
sys.path.insert(0, str(PORTS))

import inputs  # noqa: E402
import mutation  # noqa: E402

SEEDS = 3
MODEL = "bayesparity.models.regression"


class Shared(Side):
    """A side whose workers outlive a check. It adds `args` to each call, or without any remembers its answers."""

    def __init__(self, side: Side, args: dict | None = None, kept: dict | None = None) -> None:
        self.side, self.args, self.setup = side, args, side.setup
        self.kept = {} if kept is None else kept

    def run(self, calls):
        for call in calls:
            if self.args:
                yield from self.side.run([dataclasses.replace(call, args={**call.args, **self.args})])
            else:
                if call.run not in self.kept:
                    (self.kept[call.run],) = self.side.run([call])
                yield self.kept[call.run]

    def variant(self, **changes):
        if "variant" not in self.kept:
            self.kept["variant"] = Shared(self.side.variant(**changes))
        variant = self.kept["variant"]
        return Shared(variant.side, self.args) if self.args else variant

    def describe(self):
        return self.side.describe()

    def close(self):
        self.side.close()


def samplers() -> dict[str, tuple[Path, str, dict, str, dict, list[str]]]:
    """By name: R's file, function and arguments, the port and its arguments, and the functions to mutate."""
    found = {}
    for name in inputs.arguments(0):
        args = inputs.arguments(300 if name == "metropolis" else 30)[name]
        found[name] = (PORTS / "samplers.R", name, args, f"ports:{name}", args, [f"ports:{name}"])
    data = pd.read_csv(ROOT / "examples/sample-ports/data.csv")
    args = {"x": data["x"].to_numpy(float), "y": data["y"].to_numpy(), "draws": 30, "burn_in": 2}
    shared = [f"{MODEL}.sampler:_run_chains", f"{MODEL}.variates:_fill", f"{MODEL}.conditionals:from_exact"]
    for update in ("block", "single"):
        mutated = [f"{MODEL}.kernels:{update}_sweeps", *shared * (update == "block")]
        port = "bayesparity.builtin.regression:gibbs_flat"
        script = ROOT / "r_reference/regression_jeffreys.R"
        found[update] = (script, f"gibbs_{update}", args, port, args | {"update": update}, mutated)
    return found


def judge(reference: Side, port: Side) -> tuple[str, str]:
    try:
        result = worded(lockstep.check(Sides(reference, port), lockstep.Options(), Context()))
    except BayesParityError as error:
        return "error", str(error)
    return result.verdict, result.summary


def effect(originals: list, port: Side) -> str:
    answers = list(port.run([Call(run) for run in range(SEEDS)]))
    if any(answer.value is None for answer in answers):
        return "raises"
    try:
        pairs = [pair_outputs(a.value, b.value, Matching()) for a, b in zip(originals, answers, strict=True)]
    except BayesParityError:
        return "raises"
    return "same" if all(agree(pair, Tolerance()) for each in pairs for pair in each) else "changes"


def measure(name: str) -> Counter:
    script, function, r_args, port_name, args, mutated = samplers()[name]
    tally: Counter = Counter()
    # Naming the port's own module makes its package the code under test, as it would be in a suite.
    call = "__import__('mutation').run(port, mutated, number, arguments, rng)"
    target = Target("python", PORTS, module=port_name.partition(":")[0], code=call)
    with (
        Shared(LiveSide(Setup("R", Target("r", script.parent, script, function=function), r_args))) as reference,
        LiveSide(Setup("Python", target, {"port": port_name, "arguments": args}, ("mutated", "number"))) as python,
    ):
        kept: dict = {}
        original = Shared(python, {"mutated": mutated[0], "number": -1}, kept)
        assert (outcome := judge(reference, original))[0] == "pass", outcome
        originals = list(original.run([Call(run) for run in range(SEEDS)]))
        for where in mutated:
            for number, (old, new) in enumerate(mutation.mutations(where)):
                port = Shared(python, {"mutated": where, "number": number}, kept)
                if (kind := effect(originals, port)) == "raises":
                    continue
                verdict, summary = judge(reference, port)
                tally[kind, verdict] += 1
                if verdict != ("fail" if kind == "changes" else "pass"):
                    change = f"{ast.unparse(old)} -> {ast.unparse(new)}"
                    print(f"  {where}:{old.lineno} {change}: {kind}, {verdict}. {summary}", flush=True)
        for rewrite in re.findall(rf"(?m)^def ({name}_\w+)", (PORTS / "rewrites.py").read_text()):
            with LiveSide(
                Setup("Python", Target("python", PORTS, PORTS / "rewrites.py", function=rewrite), args)
            ) as port:
                tally["rewrite", judge(reference, port)[0]] += 1
    return tally


if __name__ == "__main__":
    for sampler in sys.argv[1:] or samplers():
        counts = measure(sampler)
        print(
            sampler,
            ", ".join(f"{kind} and {verdict}: {n}" for (kind, verdict), n in sorted(counts.items())),
            flush=True,
        )
