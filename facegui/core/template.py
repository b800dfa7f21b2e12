"""Which landmarks to place, in which order, and what each one means."""

from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Definition:
    name: str
    title: str = ""
    definition: str = ""


@dataclass(frozen=True)
class Template:
    name: str
    landmarks: tuple[Definition, ...]
    pairs: tuple[tuple[str, str], ...] = ()  # (the subject's right, the subject's left)
    starters: tuple[str, ...] = ()  # easy, well-spread points to ask for first

    def __post_init__(self) -> None:
        if not self.landmarks:
            raise ValueError("the template has no landmarks")
        if "" in self.names:
            raise ValueError("a landmark of the template has no name")
        paired = [name for pair in self.pairs for name in pair]
        for names in (self.names, paired):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"the template lists {repeated[0]!r} twice")
        if unknown := sorted({*paired, *self.starters} - set(self.names)):
            raise ValueError(f"the template does not define {unknown[0]!r}")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(landmark.name for landmark in self.landmarks)

    @property
    def mirror_order(self) -> list[int]:
        """For each landmark, the index of its mirror image; its own on the midline."""
        partner = dict(self.pairs) | {left: right for right, left in self.pairs}
        names = self.names
        return [names.index(partner.get(name, name)) for name in names]

    def __getitem__(self, name: str) -> Definition:
        return self.landmarks[self.names.index(name)]
