"""What the skin shows while labelling: its own colours, clay, saliency or curvature."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from facegui.core.arrays import Array
from facegui.core.layers import Heatmap
from facegui.core.progress import Progress
from facegui.geometry.curvature import HK_CLASSES, Curvature, curvature
from facegui.gui.loading import Loaded, reporting_compilation
from facegui.gui.session import Session
from facegui.gui.theme import preferences
from facegui.gui.viewport.colouring import Colouring, Style
from facegui.gui.viewport.viewport import Viewport
from facegui.gui.worker import Lane
from facegui.methods.scales import trial_scales

TEXTURE, CLAY, SALIENCY, OWN_SALIENCY = "Texture", "Clay", "Saliency", "Saliency of this landmark"
_Measure = Callable[[Curvature], Array]
# Name: (values, kind, the power of 1/mm that they are in, limits)
_CURVATURES: dict[str, tuple[_Measure, str, int, tuple[float, float] | None]] = {
    "Mean curvature": (lambda c: c.mean, "diverging", 1, None),
    "Gaussian curvature": (lambda c: c.gaussian, "diverging", 2, None),
    "Shape index": (lambda c: c.shape_index, "diverging", 0, (-1, 1)),
    "Curvedness": (lambda c: c.curvedness, "sequential", 1, None),
    "HK classes": (Curvature.hk_classes, "classes", 0, None),
}
SURFACES = (TEXTURE, CLAY, SALIENCY, OWN_SALIENCY, *_CURVATURES)


def curvature_map(name: str, measured: Curvature, *, in_mm: bool) -> Heatmap:
    values, kind, power, limits = _CURVATURES[name]
    unit = "" if not power else ("1/mm", "1/mm²")[power - 1] if in_mm else "as if an adult"
    classes = HK_CLASSES if kind == "classes" else ()
    return Heatmap(name, lambda: values(measured), kind, limits, unit, classes)  # type: ignore[arg-type]


class SurfaceViews(QObject):
    changed = Signal()

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(session)
        self._session, self._viewport, self._lane = session, viewport, Lane(session.worker, rank=1)
        self.name = CLAY if preferences().value("surface") == CLAY else TEXTURE
        self.radius_mm = 8.0
        self._of: tuple[object, ...] = ()
        self._colourings: dict[str, Colouring] = {}
        self._curvature: list[Curvature] = []

    @property
    def is_curvature(self) -> bool:
        return self.name in _CURVATURES

    def choose(self, name: str) -> None:
        self.name = name
        preferences().setValue("surface", name)
        self.changed.emit()

    def set_radius(self, radius_mm: float) -> None:
        self.radius_mm = radius_mm
        self.changed.emit()

    def cycle(self) -> None:
        maps = [name for name in SURFACES[2:] if name in _CURVATURES or not self._session.is_blind]
        order = [*maps, TEXTURE]
        self.choose(order[order.index(self.name) + 1] if self.name in maps else maps[0])

    def stop(self) -> None:
        self._lane.cancel()

    def apply(self) -> None:
        session, loaded = self._session, self._session.loaded
        self.stop()
        unit = session.labels.unit.mm_per_unit if session.labels else None
        scale = unit or (session.frame.scale if session.frame else None)
        if (of := (loaded, scale, self.radius_mm, session.hints)) != self._of:
            self._of, self._colourings, self._curvature = of, {}, []
        name = f"{SALIENCY}: {session.active}" if self.name == OWN_SALIENCY else self.name
        layers = {layer.name: layer for layer in session.hints.layers} if session.hints else {}
        layer = layers.get(name)
        if name in self._colourings or not (loaded and (self.is_curvature or layer)):
            self._show(self._colourings.get(name))
            return
        if self._viewport.shown is not loaded.mesh:
            self._show(None)
        measured, radius = self._curvature, self.radius_mm

        def work(progress: Progress) -> Colouring:
            if isinstance(layer, Heatmap):
                return Colouring.of(layer, Style())
            if not measured:
                measured.append(_measure(loaded, radius, scale, progress))
            return Colouring.of(curvature_map(name, measured[0], in_mm=bool(unit)), Style())

        self._lane.submit(
            f"Computing {name.lower()}",
            work,
            lambda made: self._show(self._colourings.setdefault(name, made)),
        )

    def _show(self, colouring: Colouring | None) -> None:
        viewport, loaded = self._viewport, self._session.loaded
        wanted = (loaded.mesh if loaded else None, colouring, self.name != CLAY)
        if wanted != (viewport.shown, viewport.colouring, viewport.is_natural):
            viewport.is_natural = wanted[2]
            viewport.set_mesh(*wanted[:2])


def _measure(
    loaded: Loaded, radius_mm: float, scale: float | None, progress: Progress
) -> Curvature:
    surface = loaded.mesh.surface
    # A wrong unit could ask for billions of cells.
    scale = trial_scales(surface, scale)[0]
    with reporting_compilation(progress):
        return curvature(surface, radius_mm=radius_mm, mm_per_unit=scale, progress=progress)
