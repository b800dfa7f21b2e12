"""What the `salah` method has learned, and how that is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from facegui.core.arrays import Array
from facegui.core.errors import MalformedError
from facegui.core.template import Template
from facegui.formats.model_archive import load_cached, shipped_model, write_model
from facegui.formats.templates import TEMPLATE
from facegui.formats.validation import validated
from facegui.learning.bilbo import Bilbo
from facegui.learning.factor_mixture import FactorMixture
from facegui.learning.gollum import Gollum
from facegui.methods.salah.kernels import Kernel
from facegui.methods.salah.patches import PATCHINGS, Mixtures

METHOD = "salah"
Support = Literal["3 in 3D", "3 in 2D", "2 in 2D"]
SUPPORTS: dict[Support, tuple[int, int]] = {"3 in 3D": (3, 3), "3 in 2D": (3, 2), "2 in 2D": (2, 2)}
GOLLUMS = [(support, refines) for support in SUPPORTS for refines in (True, False)]
_GOLLUM_ARRAYS = ("supports", "means", "covariances")


@dataclass(frozen=True, eq=False)
class SalahModel:
    template: Template
    names: tuple[str, ...]  # those of the template that it finds
    mean: Array  # upright, in the mm of an average adult
    # By patching, for each landmark; a coarse one ends with the mixtures of the background.
    # Those that need colour are missing after training on scans without it.
    mixtures: Mapping[str, Sequence[Mixtures]]
    bunches: Sequence[Array]  # of jets, for each landmark
    cascades: Sequence[Sequence[Kernel]]
    gollums: Mapping[tuple[Support, bool], Gollum]
    bilbo: Bilbo
    errors: Array  # each landmark's mean on held-out scans
    identity: str = ""

    @property
    def mirror_order(self) -> Array:
        order, names = self.template.mirror_order, self.template.names
        return np.array([self.names.index(names[order[names.index(n)]]) for n in self.names])

    def save(self, path: Path) -> None:
        kernels = [kernel for cascade in self.cascades for kernel in cascade]
        arrays = {
            "mean": self.mean,
            "errors": self.errors,
            "bilbo.mean": self.bilbo.mean,
            "bilbo.basis": self.bilbo.basis,
            "kernels.rules": np.array([(k.gradient, k.low, k.high) for k in kernels]),
            "kernels.weights": np.array([kernel.weights for kernel in kernels]),
        }
        arrays |= {f"bunch.{i}": bunch.astype(np.complex64) for i, bunch in enumerate(self.bunches)}
        for patching, rows in self.mixtures.items():
            for row, mixtures in enumerate(rows):
                for channel, mixture in enumerate(mixtures):
                    arrays |= mixture.arrays(f"{patching}.{row}.{channel}")
        for index, variant in enumerate(GOLLUMS):
            gollum = self.gollums[variant]
            arrays |= {f"gollum.{index}.{part}": getattr(gollum, part) for part in _GOLLUM_ARRAYS}
        write_model(path, METHOD, {"template": asdict(self.template), "names": self.names}, arrays)


def load_model(path: Path | None = None) -> SalahModel:
    return load_cached(path or shipped_model(METHOD), METHOD, _assemble)


def _assemble(description: dict[str, Any], arrays: dict[str, Array]) -> SalahModel:
    template, names = validated(TEMPLATE, description["template"]), description["names"]
    is_known = isinstance(names, list) and all(name in template.names for name in names)
    if not is_known or arrays["mean"].shape != (len(names), 3):
        raise MalformedError("it is damaged: its shape does not fit its template")
    has_colour = "bunch.0" in arrays
    mixtures = {
        name: [
            [FactorMixture.from_arrays(arrays, f"{name}.{row}.{c}") for c in range(each.channels)]
            for row in range(len(names) + each.is_coarse)
        ]
        for name, each in PATCHINGS.items()
        if has_colour or each.feature == "depth"
    }
    kernels = [
        Kernel(int(rule[0]), rule[1], rule[2], weights)
        for rule, weights in zip(arrays["kernels.rules"], arrays["kernels.weights"], strict=False)
    ]
    length = len(kernels) // len(names)
    gollums = {}
    for index, (support, refines) in enumerate(GOLLUMS):
        supports, means, covariances = (arrays[f"gollum.{index}.{p}"] for p in _GOLLUM_ARRAYS)
        gollums[support, refines] = Gollum(supports, means, covariances, refines)
    return SalahModel(
        template,
        tuple(names),
        arrays["mean"],
        mixtures,
        [arrays[f"bunch.{i}"] for i in range(len(names) * has_colour)],
        [kernels[i * length : (i + 1) * length] for i in range(len(names))],
        gollums,
        Bilbo(arrays["bilbo.mean"], arrays["bilbo.basis"]),
        arrays["errors"],
        description["identity"],
    )
