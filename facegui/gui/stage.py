"""The middle of the window: one viewport, or two side by side that turn together."""

from PySide6.QtWidgets import QWidget

from facegui.gui.viewport.viewport import Viewport
from facegui.gui.widgets import row


class Stage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.main = Viewport(self)
        self._second: Viewport | None = None
        self._row = row(self.main)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(2)
        self.setLayout(self._row)

    @property
    def second(self) -> Viewport:
        """Made when first wanted, as most people never need it."""
        if self._second is None:
            self._second = Viewport(self)
            self._second.hide()
            self._row.addWidget(self._second)
            for leader, follower in ((self.main, self._second), (self._second, self.main)):
                leader.view_changed.connect(lambda a=leader, b=follower: self._follow(a, b))
        return self._second

    @property
    def shown(self) -> list[Viewport]:
        return (
            [self.main, self._second] if self._second and self._second.isVisible() else [self.main]
        )

    def split(self, is_split: bool) -> None:
        if is_split:
            self.second.show()
            self.second.home = self.main.home
            self.second.look(self.main.view)
        elif self._second:
            self._second.hide()
            self._second.set_mesh(None)

    def clear(self) -> None:
        """Of whatever the last workspace drew."""
        self.split(False)
        self.main.stop_gliding()
        self.main.is_natural = True
        self.main.set_mesh(None)
        self.main.set_caption("")
        self.main.draw([])

    def magnify(self, factor: float) -> None:
        for viewport in filter(None, (self.main, self._second)):
            viewport.overlay.magnification = factor
            viewport.overlay.update()

    def shut_down(self) -> None:
        for viewport in (self._second, self.main):
            if viewport:
                viewport.stop_gliding()
                viewport.close()

    def _follow(self, leader: Viewport, follower: Viewport) -> None:
        if self.second.isVisible() and follower.view is not leader.view:
            follower.look(leader.view, is_moving=True)
