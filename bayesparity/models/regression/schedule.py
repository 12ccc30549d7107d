"""How long the chains run, and how they update."""

from dataclasses import dataclass
from typing import Literal

from bayesparity.errors import InputError
from bayesparity.models.regression.limits import whole_number

Update = Literal["block", "single"]


@dataclass(frozen=True)
class Schedule:
    """Each chain runs `burn_in` iterations, then keeps every `thin`-th until it has `draws`."""

    draws: int
    burn_in: int
    thin: int
    chains: int
    update: Update

    def __post_init__(self) -> None:
        for name, least in (("draws", 1), ("burn_in", 0), ("thin", 1), ("chains", 1)):
            object.__setattr__(self, name, whole_number(getattr(self, name), name, least))
        if self.update not in ("block", "single"):
            raise InputError(f'update must be "block" or "single", not {self.update!r}.')

    @property
    def iterations(self) -> int:
        return self.burn_in + self.draws * self.thin
