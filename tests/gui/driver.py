"""A person at the real window: events go in through the window system's side of Qt."""

import time

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

from facegui.gui.window import Window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self):
        self.window = Window()
        self.session, self.viewport = self.window.session, self.window.bench.stage.main
        self.window.show()
        self.focus()

    @property
    def labels(self):
        return self.session.labels

    @property
    def notices(self):
        return " ".join(self.window.notices.texts.values())

    def focus(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)

    def wait(self, condition, seconds=120):
        """Long enough for a first run to compile."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"timed out; the window says: {self.notices}"
            QApplication.processEvents()
            time.sleep(0.001)

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end)

    def settle(self):
        session = self.session
        self.wait(
            lambda: (
                not (
                    session.worker.is_busy
                    or session.background.has_titled_work
                    or self.viewport.is_gliding
                )
            )
        )
        QTest.qWait(1)

    def saved(self):
        saver = self.session.saver
        self.wait(lambda: not (saver.pending or saver.worker.is_busy), 10)

    def open(self, path):
        self.window.open_path(path)
        self.settle()
        return self

    def press(self, *keys, settle=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(
                self.window.windowHandle(), combination.key(), combination.keyboardModifiers()
            )
            if settle:
                self.settle()

    def type(self, text):
        for character in text:
            QTest.keyClick(self.window.windowHandle(), character)

    def run(self, command):
        action = self.window.menus.actions[command]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def pixel_of(self, name):
        return self.viewport.project(np.array(self.labels[name].position))

    def click(self, pixel):
        self.down(pixel)
        self.up(pixel)

    def down(self, pixel, button=LEFT, modifier=PLAIN):
        QTest.mousePress(self.window.windowHandle(), button, modifier, self._in_window(pixel))

    def move(self, pixel):
        QTest.mouseMove(self.window.windowHandle(), self._in_window(pixel))

    def up(self, pixel, button=LEFT, modifier=PLAIN):
        QTest.mouseRelease(self.window.windowHandle(), button, modifier, self._in_window(pixel))
        self.settle()

    def drag(self, start, by, button=LEFT, modifier=PLAIN):
        self.down(start, button, modifier)
        for share in (0.25, 0.5, 0.75, 1):
            self.move(start + share * np.array(by))
        self.up(start + np.array(by), button, modifier)

    def push(self, title, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        QTest.mouseClick(next(b for b in buttons if b.text() == title and b.isVisible()), LEFT)
        self.settle()

    def pick_row(self, table, row):
        QTest.mouseClick(
            table.viewport(), LEFT, PLAIN, table.visualRect(table.model().index(row, 0)).center()
        )
        self.settle()

    def dialog(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    def accept(self):
        self.dialog().accept()
        self.settle()
        if not any(each.isVisible() for each in self.window.findChildren(QDialog)):
            self.focus()

    def choose(self, path):
        """In the file dialog that is open."""
        assert isinstance(self.dialog(), QFileDialog)
        self.dialog().findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.accept()

    def quit(self):
        self.window.close()

    def _in_window(self, pixel):
        return self.viewport.mapTo(self.window, QPoint(*np.rint(pixel).astype(int).tolist()))
