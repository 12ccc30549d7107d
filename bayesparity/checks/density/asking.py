"""Putting a question to the model in a side's worker."""

from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec

from bayesparity.core.side import Call, Side, T
from bayesparity.instruments.density.instrument import Density, Modelled
from bayesparity.instruments.density.model import Model

P = ParamSpec("P")


def ask_worker(side: Side, function: Callable[Concatenate[Modelled, P], T], *args: P.args, **keys: P.kwargs) -> T:
    (answer,) = side.run([Call(payloads={Density.name: lambda worker: function(worker, *args, **keys)})])
    found: T = answer.evidence[Density.name]
    return found


def ask(side: Side, function: Callable[Concatenate[Model, P], T], *args: P.args, **keys: P.kwargs) -> T:
    """`function` of the side's model and these arguments."""
    found: T = ask_worker(side, partial(_of_model, function, args, keys))
    return found


def _of_model(function: Callable[..., Any], args: Any, keys: Any, worker: Modelled) -> Any:
    return function(worker.model, *args, **keys)
