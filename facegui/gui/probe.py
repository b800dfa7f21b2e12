"""Exits with 0 where the window can be drawn, and otherwise prints why not or crashes."""

import os

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

_NEEDED = (3, 2)


def problem() -> str:
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return f"Qt's {QGuiApplication.platformName()} platform draws nothing."
    wanted = QSurfaceFormat()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setVersion(*_NEEDED)
    context, surface = QOpenGLContext(), QOffscreenSurface()
    context.setFormat(wanted)
    surface.setFormat(wanted)
    surface.create()
    works = (
        context.create() and context.makeCurrent(surface) and context.format().version() >= _NEEDED
    )
    return "" if works else "this display has no OpenGL 3.2."


if __name__ == "__main__":
    application = QGuiApplication([])
    found = problem()
    print(found, flush=True)
    os._exit(bool(found))  # tearing down a broken driver can crash
