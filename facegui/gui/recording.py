"""The view as a picture for print, or as an animation."""

import io
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QProgressDialog

from facegui.core.errors import FileError
from facegui.formats.atomic import write_atomically
from facegui.geometry.procrustes import turn
from facegui.gui.bench import Bench

_PRINT_PIXELS, _PRINT_DPI = 3000, 300
_FILM_PIXELS, _FRAME_MS = 720, 80
_PICTURES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF"}
_FILMS = {".gif": "GIF", ".webp": "WEBP"}


def save_picture(bench: Bench, path: Path) -> None:
    kind, viewport = _kind(path, _PICTURES), bench.stage.main
    tiles = math.ceil(_PRINT_PIXELS / max(viewport.extent) / viewport.devicePixelRatioF())
    parts = [_as_image(each.picture(tiles)) for each in bench.stage.shown]
    picture = Image.new("RGB", (sum(part.width for part in parts), parts[0].height))
    for index, part in enumerate(parts):
        picture.paste(part, (index * parts[0].width, 0))
    _write(bench, path, lambda file: picture.save(file, kind, dpi=(_PRINT_DPI, _PRINT_DPI)))


def save_turntable(bench: Bench, path: Path, frames: int = 60) -> None:
    """From side to side, since most scans have no back."""
    viewport = bench.stage.main
    start = viewport.view

    def pose(share: float) -> None:
        viewport.look(replace(start, axes=turn(55 * math.sin(2 * math.pi * share)) @ start.axes))

    record(bench, path, pose, frames)


def save_tour(bench: Bench, path: Path, frames: int = 320) -> None:
    record(bench, path, bench.go_to("Tour").pose, frames)  # type: ignore[attr-defined]


def record(bench: Bench, path: Path, pose: Callable[[float], None], frames: int) -> None:
    """A frame at a time, so that it can be watched and cancelled."""
    kind, viewport = _kind(path, _FILMS), bench.stage.main
    film: list[Image.Image] = []
    start = viewport.view
    progress = QProgressDialog("Recording", "Cancel", 0, frames, bench.window, minimumDuration=0)
    progress.setWindowModality(Qt.WindowModality.WindowModal)

    def next_frame() -> None:
        if len(film) < frames and not progress.wasCanceled():
            pose(len(film) / frames)
            film.append(_as_image(viewport.picture()))
            film[-1].thumbnail((_FILM_PIXELS, _FILM_PIXELS), Image.Resampling.BILINEAR)
            progress.setValue(len(film))
            QTimer.singleShot(0, progress, next_frame)
            return
        viewport.look(start)
        progress.deleteLater()
        if len(film) == frames:
            _write(
                bench,
                path,
                lambda file: film[0].save(
                    file, kind, save_all=True, append_images=film[1:], duration=_FRAME_MS, loop=0
                ),
            )

    next_frame()


def _kind(path: Path, kinds: dict[str, str]) -> str:
    if path.suffix.lower() not in kinds:
        raise FileError(path, f"its name must end in one of {', '.join(kinds)}")
    return kinds[path.suffix.lower()]


def _as_image(picture: QImage) -> Image.Image:
    size = picture.width(), picture.height()
    return Image.frombytes(
        "RGB", size, bytes(picture.constBits()), "raw", "RGB", picture.bytesPerLine()
    )


def _write(bench: Bench, path: Path, encode: Callable[[io.BytesIO], None]) -> None:
    def work(_: object) -> None:
        encode(content := io.BytesIO())
        write_atomically(path, content.getvalue())

    bench.session.worker.submit(
        f"Writing {path.name}",
        work,
        lambda _: bench.session.notices.post("export", f"Wrote {path}."),
    )
