"""Telling rounding, which a chain may amplify, from a jump."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesparity.checks.lockstep.gaps import CHAIN
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.instruments.tape.parameters import gap

_DOUBLES = 1e-12
_HARMLESS = 1e-6
"""Rounding up to this relative size still leaves the two chains close enough to compare."""
_SLACK = 100
_RESIDUE_SLACK = 10
_NUDGE = 1e-8
"""Enough to change how everything rounds, while its square is itself no more than rounding."""
_LOOK_AHEAD = 3
_LARGEST_FROM_INPUTS = 1e-3
_RESIDUES = 1e-18, 1e-13
"""The sizes, beside R's largest output, of what cancellation can leave in place of 0."""


def explains(trial: Trial) -> bool:
    """Whether the port's own rounding error is as large as its difference from R, and as soon.

    Moving the variates a little up and a little down moves the outputs by opposite amounts, so what is left in the
    average is rounding. Rounding in the set-up shows when the inputs move by a few ulps.
    """
    if not trial.differing or not all(output.aligned and output.numeric for output in trial.differing):
        return False
    if trial.log.worst_mismatch > 10 * _SLACK * trial.largest_gap:
        return False
    return _moves_as_far(trial, [trial.again(nudge=_NUDGE), trial.again(nudge=-_NUDGE)]) or _inputs_explain(trial)


def residues(trial: Trial) -> dict[str, float]:
    """The largest gap in each output that differs, if all of them are no more than cancellation could leave."""
    if trial.log.mismatches or not all(output.aligned and output.numeric for output in trial.differing):
        return {}
    finite = [np.nan_to_num(one.pair.reference.data, posinf=0, neginf=0) for one in trial.outputs if one.numeric]
    scale = max((float(np.abs(data).max(initial=0)) for data in finite), default=0.0)
    gaps = {}
    for output in trial.differing:
        both = np.stack([output.pair.reference.data[output.wrong], output.pair.port.data[output.wrong]])
        if not _RESIDUES[0] * scale <= np.abs(both).max() <= _RESIDUES[1] * scale:
            return {}
        gaps[output.name] = float(np.abs(both[0] - both[1]).max())
    return gaps


def with_zeros_excused(trial: Trial) -> Trial:
    """With an absolute tolerance for residues that a nudge of the variates throws about, as it would no true value."""
    if not (gaps := residues(trial)):
        return trial
    probes = [{one.name: one for one in trial.again(nudge=_NUDGE * step).outputs} for step in (1, -1, 2, -2)]
    for output in trial.differing:
        twins = [probe.get(output.name) for probe in probes]
        moved = [twin.pair.port.data - output.pair.port.data for twin in twins if twin and twin.aligned]
        move = np.abs(moved)[:, output.wrong].max() if moved else 0.0
        if not gaps[output.name] / _RESIDUE_SLACK <= move <= gaps[output.name] * _SLACK:
            return trial
    atol = {one.name: max(one.tolerance.atol, 2 * gaps.get(one.name, 0.0)) for one in trial.outputs}
    options = trial.source.options.model_copy(update={"atol": atol})
    return dataclasses.replace(trial, source=dataclasses.replace(trial.source, options=options))


def _inputs_explain(trial: Trial) -> bool:
    return trial.largest_gap <= _LARGEST_FROM_INPUTS and any(
        _moves_as_far(trial, [trial.again(args=args)], _LARGEST_FROM_INPUTS)
        for args in (_moved(dict(trial.source.player.setup.args), bit) for bit in (0, 1))
    )


def _moved(value: Any, bit: int) -> Any:
    """With each fraction one ulp up or down by one of its own bits, so that codes stay whole and ties stay tied."""
    if isinstance(value, dict):
        return {key: _moved(item, bit) for key, item in value.items()}
    if isinstance(value, list):
        return [_moved(item, bit) for item in value]
    if hasattr(value, "columns"):
        frame = value.copy()
        for column in value.select_dtypes("float64"):
            frame[column] = _moved(value[column].to_numpy(), bit)
        return frame
    if not isinstance(value, float | np.ndarray) or (array := np.asarray(value)).dtype != np.float64:
        return value
    towards = np.where(array.view(np.int64) >> bit & 1, np.inf, -np.inf)
    with np.errstate(invalid="ignore"):
        moved = np.where(array % 1 > 0, np.nextafter(array, towards), array)
    return moved if isinstance(value, np.ndarray) else float(moved)


def is_harmless(trial: Trial) -> bool:
    """Of rounding: it stays small, and it began as that of doubles or comes from the data. float32 does not."""
    if not trial.differing or trial.largest_gap > _HARMLESS:
        return False
    starts = [float(np.median(output.along[output.along > 0][:CHAIN])) for output in trial.differing]
    return max(starts) <= _DOUBLES or _inputs_explain(trial)


def _moves_as_far(trial: Trial, others: Sequence[Trial], limit: float = 1.0) -> bool:
    if any(len(other.outputs) != len(trial.outputs) for other in others):
        return False
    moves = {}
    for output, *twins in zip(trial.outputs, *(other.outputs for other in others), strict=True):
        if output.numeric and all(each.aligned for each in (output, *twins)):
            with np.errstate(all="ignore"):
                average = np.mean([twin.pair.port.data for twin in twins], axis=0)
            moves[output.name] = output.rows(gap(output.pair.port.data, average, output.floor)).max(axis=1, initial=0)
    for output in trial.differing:
        if output.name not in moves:
            return False
        # Outputs of one length belong to one chain, and rounding in any of them spreads to the rest.
        alike = [move for move in moves.values() if len(move) == len(output.along) > 1] or [moves[output.name]]
        reach = np.maximum.accumulate(np.max(alike, axis=0))
        allowed = _SLACK * reach[np.minimum(output.wrong_rows + _LOOK_AHEAD, len(reach) - 1)]
        if reach[-1] > limit or (output.along[output.wrong_rows] > allowed).any():
            return False
    return True


def agrees(trial: Trial) -> bool:
    """Whether the sides are equal, or only harmless rounding separates them."""
    return trial.proven or (not trial.log.fillers and is_harmless(trial) and explains(trial))
