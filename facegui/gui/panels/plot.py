"""A matplotlib figure in a panel."""

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure


class Plot(FigureCanvasQTAgg):
    def __init__(self, height: int) -> None:
        super().__init__(Figure(dpi=80, layout="constrained"))
        self.setMinimumHeight(height)

    def fresh(self) -> Figure:
        """The figure, emptied, and drawn once the caller has filled it."""
        self.figure.clear()
        self.draw_idle()
        return self.figure
