"""What a comparison of log densities can conclude."""

from dataclasses import dataclass
from enum import Enum, auto

from bayesparity.core.judgement import Fact

Labels = tuple[str, str]
Place = tuple[str, int]
Places = tuple[Place | None, Place | None]
"""In the reference, then in the port."""


@dataclass(frozen=True)
class SameModel(Fact):
    labels: Labels
    points: int


@dataclass(frozen=True)
class OtherModel(Fact):
    labels: Labels
    names: tuple[str, ...]
    only_quantities: bool
    """Whether the densities agree, and only quantities computed from the variables do not."""
    is_certain: bool = True


@dataclass(frozen=True)
class Tolerance(Fact):
    tolerance: float
    largest: float
    """The largest gap at a posterior draw."""
    far_tolerance: float
    rounding: float
    """The most that was allowed for it at a posterior draw."""


@dataclass(frozen=True)
class Coverage(Fact):
    draws: int
    further: int
    zero: int
    """Points at which both densities are 0."""
    coordinates: int
    dimension: int
    quantities: tuple[str, ...]


@dataclass(frozen=True)
class SamplerNotJudged(Fact):
    label: str
    uses_jax: bool


@dataclass(frozen=True)
class TakenAt(Fact):
    label: str
    place: Place


@dataclass(frozen=True)
class Mapped(Fact):
    labels: Labels
    own: tuple[tuple[str, ...], tuple[str, ...]]
    through: tuple[str, ...]


class Aside(Enum):
    FROM_ZERO = auto()
    PREDICTED = auto()
    OTHER_SHAPE = auto()


@dataclass(frozen=True)
class SetAside(Fact):
    why: Aside
    label: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Excused(Fact):
    points: int


@dataclass(frozen=True)
class TermDiffers(Fact):
    name: str
    other_name: str
    """The reference's, where it has another."""
    places: Places
    depends_on: tuple[str, ...]
    spread: float
    """Of the gap between the log densities, over the posterior draws."""
    is_certain: bool
    """Whether the term was seen to differ, as against having just the variables that the gap depends on."""
    rivals: tuple[str, ...]
    """Other terms with just those variables."""


@dataclass(frozen=True)
class SupportDiffers(Fact):
    element: str
    value: float | None
    """None where it is the reference's own draws that the port rules out."""
    zero: str
    positive: str
    places: Places


@dataclass(frozen=True)
class DataIsLatent(Fact):
    name: str
    observed_in: str
    latent_in: str
    places: Places


@dataclass(frozen=True)
class QuantityDiffers(Fact):
    name: str
    labels: Labels
    values: tuple[float, float]
    places: Places


@dataclass(frozen=True)
class Effect(Fact):
    """From the reference's draws, reweighted to the port's density. Shifts are in posterior sds."""

    element: str
    shift: float
    bound: float
    """On the shift of any mean."""
    spread_element: str
    sd_ratio: float


class NoEffect(Fact, Enum):
    UNEVEN_WEIGHTS = auto()
    FEW_DRAWS = auto()
    WIDER = auto()
    ONLY_FAR_OUT = auto()
    OTHER_MODE = auto()


class Doubt(Enum):
    SMALL = auto()
    NOISY = auto()
    FAR_OUT = auto()
    UNREACHED = auto()
    BEYOND = auto()
    FOLDED = auto()
    SIMULATED = auto()
    SPELLING = auto()
    TINY = auto()
    PREDICTED = auto()


@dataclass(frozen=True)
class Unsettled(Fact):
    doubt: Doubt
    labels: Labels
    name: str = ""
    size: float = 0.0
    port_name: str = ""


@dataclass(frozen=True)
class SetTolerance(Fact):
    tolerance: float


@dataclass(frozen=True)
class Unmapped(Fact):
    labels: Labels
    own: tuple[tuple[str, ...], tuple[str, ...]]
    dimensions: tuple[int, int]


@dataclass(frozen=True)
class SampledByUs(Fact):
    names: tuple[str, ...]


@dataclass(frozen=True)
class NameTheMap(Fact):
    pass


@dataclass(frozen=True)
class NotCompared(Fact):
    """Beside another kind, where the densities could not be had."""

    error: str
