"""Whether two log densities differ by a constant, point by point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesparity.checks.density import recorded
from bayesparity.checks.density.asking import ask
from bayesparity.checks.density.facts import Doubt
from bayesparity.checks.density.meeting import Meeting
from bayesparity.checks.density.options import TOLERANCE
from bayesparity.instruments.density.following import Followed, Link
from bayesparity.instruments.density.model import ANY, Flags, Floats, Indices, Model, Points, flat, joined, taken
from bayesparity.instruments.density.points import GROWTH, INWARD, NEGLIGIBLE, SHORT_STEPS, Line, Ray

FAR_TOLERANCE = 1e-4
"""Away from the bulk, where each library's special functions lose their own digits."""
_ROUNDING = 1e-12
"""As a share of the terms that are added up."""
_SMALL = 1e-5
"""A smaller gap may come from a library's approximation, such as a solver's."""
_PLAIN = 1e-2
"""A gap at a draw that is not worth holding against 64-bit rounding."""
_MOST_MEASURED = 60
_TINY = 1e-12
"""A quantity this small may be what rounding leaves of 0."""
_OF_A_QUANTITY, _OF_ITS_SD = 1e-6, 1e-3


@dataclass(frozen=True)
class Mismatch:
    """A name that both sides have, with a value of each at one point."""

    link: Link
    values: tuple[float, float]
    doubt: Doubt | None
    """Why it may be no difference."""


@dataclass(frozen=True, eq=False)
class Comparison:
    meeting: Meeting
    followed: Followed
    tolerance: float | None = None
    """The user's, which also excuses any gap where both densities are negligible."""

    @cached_property
    def densities(self) -> tuple[Floats, Floats]:
        """Each on its own variables' scale."""
        left_out = self.meeting.pairing.left_out
        return self.meeting.survey.evaluation.log_density(left_out[0]), self.followed.evaluation.log_density(
            left_out[1]
        )

    @cached_property
    def jacobians(self) -> Floats:
        """What the port's log density needs to be on the scale of the reference's variables."""
        return self.meeting.determinants.logs - self.followed.determinants.logs

    @cached_property
    def is_compared(self) -> Flags:
        return self.followed.is_reached & np.isfinite(self.densities[0] + self.densities[1] + self.jacobians)

    @cached_property
    def anchor(self) -> int:
        """The point at which the constant is taken."""
        base = self.meeting.survey.base
        return base if self.is_compared[base] else int(self.is_compared.argmax())

    @cached_property
    def is_bulk(self) -> Flags:
        return np.arange(len(self.jacobians)) < self.meeting.survey.bulk

    @cached_property
    def term_gaps(self) -> dict[str, Floats]:
        """By the port's name, for the terms that both have: their gap, or 0 where that is only their own rounding."""
        found = {}
        for mine, theirs in self.meeting.paired_terms(self.followed).items():
            first, second = self.meeting.survey.evaluation.terms[mine], self.followed.evaluation.terms[theirs]
            gap, size = self._anchored(second - first), self._both(np.abs(first) + np.abs(second))
            found[theirs] = np.where(np.abs(gap) <= _ROUNDING * size, 0, gap)
        return found

    def _anchored(self, values: Floats) -> Floats:
        return np.asarray(values - values[self.anchor])

    def _both(self, sizes: Floats) -> Floats:
        return np.asarray(sizes + sizes[self.anchor])

    @cached_property
    def _gaps_and_sizes(self) -> tuple[Floats, Floats]:
        """Terms that agree are cancelled first, so that a huge likelihood does not hide a prior in its rounding."""
        names, left_out = self.meeting.paired_terms(self.followed), self.meeting.pairing.left_out
        terms = self.meeting.survey.evaluation.terms, self.followed.evaluation.terms
        rest = [self.jacobians]
        rest += [-term for name, term in terms[0].items() if name not in (*names, *left_out[0])]
        rest += [term for name, term in terms[1].items() if name not in (*names.values(), *left_out[1])]
        gaps, sizes = self._anchored(np.sum(rest, axis=0)), self._both(np.abs(rest).sum(0))
        for mine, theirs in names.items():
            gaps = gaps + self.term_gaps[theirs]
            sizes = sizes + (self.term_gaps[theirs] != 0) * self._both(
                np.abs(terms[0][mine]) + np.abs(terms[1][theirs])
            )
        return np.where(self.is_compared, gaps, 0), sizes

    @property
    def gaps(self) -> Floats:
        """The port's log density less the reference's, less the constant. 0 where they are not compared."""
        return self._gaps_and_sizes[0]

    @cached_property
    def drops(self) -> tuple[Floats, Floats]:
        """How far each log density is below that of every posterior draw."""
        first, second = (
            np.min(one[self.is_bulk & np.isfinite(one)], initial=np.inf) - np.where(np.isfinite(one), one, -np.inf)
            for one in (self.densities[0], self.densities[1] + np.nan_to_num(self.jacobians, posinf=0, neginf=0))
        )
        return first, np.nan_to_num(second, nan=np.inf, posinf=np.inf)

    @cached_property
    def is_remote(self) -> Flags:
        return np.minimum(*self.drops) > NEGLIGIBLE

    @cached_property
    def is_relabelled(self) -> Flags:
        """Whether only discrete variables were moved, and not far. The density may be high again with the others."""
        flags, variables = np.zeros(len(self.gaps), bool), self.meeting.pairing.outlines[0].by_name
        flags[self.meeting.survey.relabelled] = True
        for ray in self.meeting.survey.rays:
            flags[ray.at] = variables[ray.variable].is_discrete & (np.abs(ray.steps) <= SHORT_STEPS)
        return flags

    def _scatter(self, at: Indices, shares: list[float], weights: Floats) -> Floats:
        """The largest of some weighted sums of the port's log density, with its variables changed by these shares.

        Terms that were cancelled are left out.
        """
        variables, found = self.meeting.pairing.outlines[1].variables, np.zeros(len(self.gaps))
        at = np.union1d(at, [self.anchor])
        points, rng = taken(self.meeting.port_points(self.followed), at), np.random.default_rng(0)
        signs = {one.name: rng.choice([-1, 1], points[one.name].shape) * (not one.is_discrete) for one in variables}
        near = joined([{name: points[name] * (1 + share * signs[name]) for name in points} for share in shares])
        for name, term in ask(self.meeting.sides[1], Model.evaluate, near).terms.items():
            sums = np.nan_to_num(weights @ term.reshape(len(shares), -1), posinf=0, neginf=0)
            counts = self.term_gaps[name] != 0 if name in self.term_gaps else name not in self.meeting.route.left_out
            scatter = np.zeros(len(self.gaps))
            scatter[at] = np.abs(sums).max(0)
            found += counts * self._both(scatter)
        return found

    @cached_property
    def rounding(self) -> Floats:
        """What arithmetic can do to each gap. If that seems too little, the port's inputs are nudged to see."""
        errors = self.meeting.determinants.errors + self.followed.determinants.errors
        rounding = 1e-11 + _ROUNDING * self._gaps_and_sizes[1] + 4 * self._both(errors)
        suspects = np.flatnonzero(np.abs(self.gaps) > rounding)
        if len(suspects) and not self._is_plainly_apart:
            changes = np.column_stack([-np.ones(3), np.eye(3)])
            rounding = rounding + 10 * self._scatter(suspects, [0, 1e-15, -3e-15, 1e-14], changes)
        return np.asarray(np.nan_to_num(rounding, nan=np.inf))

    @cached_property
    def _is_plainly_apart(self) -> bool:
        return bool((np.abs(self.gaps[self.is_bulk]) > max(_PLAIN, self.tolerance or 0)).any())

    @cached_property
    def saturation(self) -> Floats:
        """1 - p keeps only the digits of p that 1 has. Libraries then give 0, or a floor of their own."""
        # A ray's probabilities fall from those at the base point, however widely the draws' densities spread.
        drops = np.minimum(*self.drops) - self.drops[0][self.meeting.survey.base]
        drops, least = np.where(self.is_bulk, 0, np.maximum(drops, 0)), self.followed.evaluation.least
        if least is None:
            return np.asarray(np.minimum(np.exp(np.minimum(drops + 7 - NEGLIGIBLE, 700)), 0.05 * drops))
        return np.asarray(np.exp(np.minimum(np.minimum(drops + 7, -np.nan_to_num(least)) - NEGLIGIBLE, 700)))

    def _is_jagged(self, at: Indices) -> Flags:
        """Whether the gap jumps about near each point, as rounding's does. Another model's is smooth."""
        meeting = self.meeting
        if (near := recorded.inward(meeting.sides[0], meeting.survey, at)) is None:
            return np.zeros(len(at), bool)
        mine = np.sum([term for name, term in near[0].items() if name not in meeting.pairing.left_out[0]], axis=0)
        theirs = meeting.followed(near[1], np.array([0])).evaluation.log_density(meeting.route.left_out)
        gaps = np.vstack([(self.densities[1] - self.densities[0])[at], (theirs - mine)[1:].reshape(len(INWARD), -1)])
        return np.asarray(~(np.abs(np.diff(gaps, len(INWARD), axis=0)[0]) < 1e-3 * np.abs(self.gaps[at])))

    @cached_property
    def allowed(self) -> Floats:
        stated = self.tolerance or TOLERANCE
        is_far = ~self.is_bulk & ~self.is_relabelled
        return self.rounding + np.where(is_far, max(stated, FAR_TOLERANCE) + 1e-10 * self._gaps_and_sizes[1], stated)

    @cached_property
    def is_excused(self) -> Flags:
        """Gaps that are put down to a probability that has rounded to 0 or 1, or that the user's tolerance accepts."""
        is_saturated = (np.abs(self.gaps) <= self.allowed + self.saturation) & ~(self.is_relabelled & self.is_remote)
        is_over, is_accepted = np.abs(self.gaps) > self.allowed, self.is_remote & (self.tolerance is not None)
        # A function does not show its probabilities, so their rounding has to be seen.
        if self.followed.evaluation.least is None and len(at := np.flatnonzero(is_over & is_saturated & ~is_accepted)):
            is_saturated[at] = self._is_jagged(at)
        return is_over & (is_saturated | is_accepted)

    @cached_property
    def is_apart(self) -> Flags:
        return (np.abs(self.gaps) > self.allowed) & ~self.is_excused

    @cached_property
    def growing_rays(self) -> list[Ray]:
        """Those along which the gap grows out of rounding as a power of the distance, as no rounding does."""
        variables = self.meeting.pairing.outlines[0].by_name
        rays = [ray for ray in self.meeting.survey.rays if not variables[ray.variable].is_discrete]
        return [ray for ray in rays if self._grows(ray)] if self.tolerance is None else []

    def _grows(self, ray: Ray) -> bool:
        rungs = np.log(np.abs(ray.steps)) / np.log(GROWTH)
        # The points that close in on an edge are not rungs.
        on_ladder = np.abs((rungs[:, None] - rungs + 0.5) % 1 - 0.5) < 1e-9
        at = ray.at[on_ladder[on_ladder.sum(1).argmax()]] if len(ray.at) else ray.at
        gaps, rounding = self.gaps[at], self.rounding[at]
        is_sudden = np.abs(gaps[1:]) > 2 * GROWTH**3 * np.maximum(np.abs(gaps[:-1]), rounding[:-1])
        gaps = np.where(np.abs(gaps) > 3 * rounding, gaps, np.nan)[: 1 + np.append(is_sudden, True).argmax()]
        ratios = gaps[1:] / gaps[:-1]
        is_steady = (np.abs(ratios[1:] / ratios[:-1] - 1) < 0.02) & (ratios[1:] > 2)
        return bool((is_steady[1:] & is_steady[:-1]).any())

    @cached_property
    def _is_quadratic(self) -> bool:
        """Whether the gap is a sum of parabolas, to within rounding and well beyond the draws, as a prior's can be."""
        survey, at = self.meeting.survey, self.is_bulk.copy()
        for ray in survey.rays:
            at[ray.at[:2]] = True
        at &= self.is_compared & (np.abs(self.gaps) < _PLAIN)
        variables = self.meeting.pairing.outlines[0].variables
        values = np.hstack([flat(survey.evaluation.values[one.name])[at][:, one.elements] for one in variables])
        if not (self.is_apart & self.is_bulk).any() or 6 * values.shape[1] > at.sum():
            return False
        scores = np.nan_to_num((values - values.mean(0)) / values.std(0))
        columns, gaps = np.column_stack([np.ones(len(scores)), scores, scores**2]), self.gaps[at]
        misses = np.abs(gaps - columns @ np.linalg.lstsq(columns, gaps)[0])
        return bool(misses.max() < min(self.rounding[at].max(), 1e-4 * np.ptp(gaps)))

    @cached_property
    def _is_noise(self) -> Flags:
        """Whether the port's density is itself so rough, as in single precision. A fourth difference shows that."""
        if not len(at := np.flatnonzero(self.is_apart)):
            return self.is_apart
        in_bulk = at[self.is_bulk[at]][:_MOST_MEASURED]
        measured = in_bulk if len(in_bulk) else at
        roughness = self._scatter(measured, [-6e-7, -3e-7, 0, 3e-7, 6e-7], np.array([[1, -4, 6, -4, 1]]))
        # It is a share of the log density's size.
        sizes = 1 + np.abs(self.densities[1])
        typical = np.quantile(roughness[measured] / sizes[measured], 0.75) * sizes
        return np.asarray(np.abs(self.gaps) <= 10 * np.maximum(roughness, typical))

    @cached_property
    def differs(self) -> Flags:
        """The points at which a gap is established."""
        is_plain = self.is_apart & (np.abs(self.gaps) > _SMALL) & (np.abs(self.gaps) > self.saturation)
        flags = is_plain & (~self.is_remote | self.is_relabelled) & ~self._is_noise
        if not flags.any() and self._is_quadratic:
            flags = self.is_apart & self.is_bulk
        for ray in self.growing_rays:
            flags[ray.at] |= np.abs(self.gaps[ray.at]) > 3 * self.rounding[ray.at]
        return flags

    @cached_property
    def _is_one_sided(self) -> Flags:
        """Whether just one density is positive."""
        mine, theirs = (np.isfinite(one) for one in self.densities)
        shared = {link.reference for link in self.meeting.pairing.shared}
        # Outside the reference's support, it may compute nothing for the port to follow.
        is_met = self.followed.is_reached | (~mine & np.isin(self.meeting.moved, list(shared)))
        is_void = np.isin(self.meeting.survey.evaluation.outside, self.meeting.pairing.left_out[0])
        return np.asarray((mine != theirs) & is_met & ~is_void & (mine | ~self.meeting.is_folded_back))

    @cached_property
    def _may_round_to_zero(self) -> Flags:
        """Short of the remote points, where the density has fallen as far as a probability that rounds to 0 does."""
        outside = self.meeting.survey.evaluation.outside, self.followed.evaluation.outside
        is_declared = (outside[0] != "") | (outside[1] != "") | self.is_relabelled
        return np.asarray(self._is_one_sided & ~self.is_remote & ~is_declared & (self.saturation >= 1))

    @cached_property
    def support_differs(self) -> Flags:
        """Where both densities are negligible, a 0 counts only at an edge that the model states."""
        flags = self._is_one_sided & ~self.is_remote & ~self._may_round_to_zero
        for ray in self.meeting.survey.rays if self.tolerance is None else ():
            if len(at := ray.at[self._is_one_sided[ray.at]]) and not flags[at].any():
                flags[at[0]] = self._is_stated(ray, at[0])
        for ray in self.meeting.survey.rays:
            flags[self._infinite_beyond_the_edge(ray)] = True
        return flags

    def _infinite_beyond_the_edge(self, ray: Ray) -> Indices:
        """A sampler would stay there for ever. A pole at the edge itself, or an overflow far out, does not count."""
        mine, theirs = (one[ray.at] for one in self.densities)
        is_infinite, distances = (theirs == np.inf) & ~(mine > -np.inf), np.abs(ray.steps)
        if len(np.unique(distances[is_infinite])) < 2:
            return ray.at[:0]
        inside = np.flatnonzero(np.isfinite(mine) & (distances < distances[is_infinite].min()))
        is_near = not len(inside) or not self.is_remote[ray.at[inside[distances[inside].argmax()]]]
        return np.asarray(ray.at[is_infinite & (ray.is_stated or is_near)])

    def _is_stated(self, ray: Ray, at: int) -> bool:
        pairing = self.meeting.pairing
        link = next((link for link in pairing.shared if link.reference == ray.variable), None)
        if not np.isfinite(self.densities[0][at]):
            return ray.is_stated or self.meeting.survey.evaluation.outside[at] in (ray.variable, ANY)
        if self.followed.evaluation.outside[at] in ((link.port,) if link else pairing.own_names[1]):
            return True
        if link is None or ray.element < 0 or not self.is_compared[self.meeting.survey.base]:
            return False
        position = int(np.flatnonzero(ray.at == at)[0])
        start = taken(self.meeting.port_points(self.followed), [self.meeting.survey.base])
        steps = ray.steps[position - 1] if position else 0.0, ray.steps[position]
        return ask(self.meeting.sides[1], _has_round_edge, start, link.port, ray.element, steps)

    @cached_property
    def excused(self) -> int:
        """Points at which the densities are not seen to agree, and are not held to differ."""
        unreached = np.isfinite(self.densities[0]) & ~self.is_compared
        return int((self.is_excused | ((self._is_one_sided | unreached) & ~self.support_differs)).sum())

    @cached_property
    def doubt(self) -> tuple[Doubt, int] | None:
        """What rules out a pass where no difference is established, and a point at which it shows."""
        stated = np.zeros(len(self.gaps), bool)
        for ray in self.meeting.survey.rays:
            stated[ray.at] = ray.is_stated and bool(ray.edge)
        is_unreached = np.isfinite(self.densities[0]) & ~self.followed.is_reached
        is_unscaled = np.isfinite(self.densities[0] + self.densities[1]) & ~self.is_compared
        is_near = self.drops[0] <= NEGLIGIBLE
        one_sided = self._is_one_sided & self.is_relabelled & (self.tolerance is None)
        # Rounding that ends in a 0 shows first as gaps.
        one_sided |= self._may_round_to_zero & (self.tolerance is None and not self.is_excused.any())
        for doubt, flags in (
            (Doubt.UNREACHED, (is_unreached & (is_near | stated)) | (is_unscaled & self.is_bulk)),
            (Doubt.NOISY, self.is_bulk & self.is_compared & (self.rounding > max(FAR_TOLERANCE, self.tolerance or 0))),
            (Doubt.SMALL, self.is_apart & ~self.is_remote),
            (Doubt.FAR_OUT, self.is_apart | one_sided),
        ):
            if flags.any():
                return doubt, int(np.where(flags, 1 + np.abs(self.gaps), 0).argmax())
        return None

    @property
    def agrees(self) -> bool:
        if self._is_plainly_apart or self.support_differs.any():
            return False
        return not self.differs.any() and self.doubt is None

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        """Names that both sides have and that are not seen to be the same function of the variables."""
        pairing, found = self.meeting.pairing, dict[str, Mismatch]()
        # The elements of a variable that are not free are known only at the reference's own draws.
        links = [(link, np.minimum(*self.drops) < 10) for link in pairing.others]
        for link, at in links + [(link, self.is_bulk) for link in pairing.remainders]:
            mine = flat(self.meeting.survey.evaluation.values[link.reference])[:, link.reference_elements]
            theirs = flat(self.followed.evaluation.values[link.port])[:, link.port_elements]
            gaps, draws = np.abs(mine - theirs), (mine[self.is_bulk], theirs[self.is_bulk])
            scale = np.abs(mine) + np.abs(np.nan_to_num(draws[0])).mean(0)
            # What rounding leaves of 0, as of a sum that is constrained, is now and then 0 itself.
            is_zero = np.all([(one == 0).any(0) for one in draws], axis=0)
            # A date is large beside its spread.
            spread = np.nan_to_num(draws[0]).std(0)
            shares = [max(share, self.tolerance or 0) for share in (_OF_A_QUANTITY, _OF_ITS_SD)]
            of_spread = np.where(spread > _ROUNDING * scale, shares[1] * spread + _ROUNDING * scale, np.inf)
            is_apart = ~(gaps <= np.minimum(shares[0] * scale, of_spread) + _TINY * is_zero) & np.isfinite(mine)
            if not (is_apart := is_apart & (at & self.is_compared)[:, None]).any():
                continue
            is_varied = np.all([(np.diff(np.sort(one, 0), axis=0) != 0).mean(0) > 0.5 for one in draws], axis=0)
            is_clear = is_apart & (~(gaps <= _TINY) | is_varied)
            is_guess = any(one.reference == link.reference for one in pairing.guessed)
            doubt = Doubt.SPELLING if is_guess else None if is_clear.any() else Doubt.TINY
            doubt = doubt or (Doubt.PREDICTED if all(pairing.left_out) else None)
            shown = is_clear if is_clear.any() else is_apart
            if link.reference not in found or found[link.reference].doubt:
                found[link.reference] = Mismatch(link, (float(mine[shown][0]), float(theirs[shown][0])), doubt)
        return list(found.values())


def _has_round_edge(model: Model, start: Points, name: str, element: int, steps: tuple[float, float]) -> bool:
    variable = model.outline.by_name[name]
    return not variable.is_constrained and Line(model, start, variable, element).edge(*steps)[1]
