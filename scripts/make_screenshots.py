"""Redraw docs/images from the real window, on simulated scans.

Usage: xvfb-run -s "-screen 0 1600x1000x24" python -m scripts.make_screenshots HEAD_MODELS
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QApplication

from facegui.core.progress import silent
from facegui.simulation.conditions import PLAIN
from facegui.simulation.studies import Simulator, write_study
from facegui.study.samples import sample_scans, sample_study
from tests.gui.driver import User

_IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main(head_models: Path, scratch: Path) -> None:
    os.environ.update(FACEGUI_HOME=str(scratch), FACEGUI_RATER="rater")
    user = User()
    user.window.resize(1280, 720)

    def save(name: str) -> None:
        user.window.notices.clear("")
        user.pause(1.5)
        user.window.grab().save(str(_IMAGES / f"{name}.png"))

    user.open(sample_scans()[0].parent).press(*["Return"] * 4, "Up", "J", "Q")
    user.viewport.orbit(-18, 0)
    save("label")

    user.open(sample_study()).press("Ctrl+3")
    inspector = user.window.workspaces["Inspect"]
    user.pick_row(inspector.left.stages, 1)
    user.push("Two side by side")
    inspector.right.method.setCurrentText("clement")
    inspector.tabs.setCurrentIndex(0)
    user.press("+")
    user.click(user.pixel_of("prn"))
    save("inspect")

    user.press("Ctrl+5")
    user.push("The average")
    user.window.workspaces["Compare"].find_matches(sample_study())
    user.settle()
    save("compare")

    user.press("Ctrl+6", "Space")
    user.window.workspaces["Tour"].go(2)
    user.settle()
    save("tour")

    conditions = replace(PLAIN, scanner="fused", flawless=True, lighting="none")
    write_study(
        Simulator(head_models, 901, conditions=conditions), scratch / "study", 24, 1, silent
    )
    user.press("Ctrl+1")
    user.open(scratch / "study").run("Light")
    for name, slip in (("ch_l", (26, -14)), ("n", (0, -30)), ("al_r", (-24, 0))):
        user.press("PgDown")
        user.drag(user.pixel_of(name), slip)
    user.press("Ctrl+2")
    user.pick_row(user.window.workspaces["Audit"].findings, 0)
    save("audit")
    user.quit()


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
