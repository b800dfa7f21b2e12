"""A matplotlib figure in a panel."""

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication


class Plot(FigureCanvasQTAgg):
    def __init__(self, height: int) -> None:
        super().__init__(Figure(dpi=80, layout="constrained"))
        self.setMinimumHeight(height)
        self._ink = ""

    def fresh(self) -> Figure:
        """The figure, emptied, and drawn once the caller has filled it."""
        self.figure.clear()
        self.draw_idle()
        return self.figure

    def draw(self) -> None:
        """In the window's colours. matplotlib's own styles are global, and would reach reports."""
        palette = QApplication.palette()
        ink, paper = palette.text().color().name(), palette.base().color().name()
        self.figure.set_facecolor(paper)
        for axes in self.figure.axes:
            axes.set_facecolor(paper)
            axes.tick_params(colors=ink, which="both")
            axes.spines[:].set_color(ink)
            if legend := axes.get_legend():
                legend.get_frame().set_facecolor(paper)
        for artist in self.figure.findobj(lambda each: isinstance(each, Text | Line2D)):
            if isinstance(artist, Text | Line2D) and (
                to_hex(artist.get_color()) in ("#000000", self._ink)
            ):
                artist.set_color(ink)
        self._ink = ink
        super().draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.draw_idle()
