"""Every command, declared once. Menus, shortcuts, buttons and the help sheet come from here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from facegui.gui.dialogs.choosing import choose_folder, choose_new_file, choose_scan
from facegui.gui.surface_views import CLAY, SURFACES, TEXTURE
from facegui.gui.theme import THEMES, preferences

if TYPE_CHECKING:
    from facegui.gui.window import Window

WORKSPACES = {"Label": "map-marker-check", "Audit": "clipboard-check-outline", "Inspect": "magnify-scan", "Evaluate": "chart-box-outline", "Compare": "compare", "Tour": "play-circle-outline"}  # fmt: skip
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}
_FAR_NUDGE = 5


@dataclass(frozen=True)
class Command:
    name: str
    menu: str  # with a slash before a submenu
    title: str
    keys: str  # separated by spaces
    run: Callable[[], object]
    is_enabled: Callable[[], object] = lambda: True
    icon: str = ""
    short: str = ""  # on a button
    is_checked: Callable[[], object] | None = None


def all_commands(window: "Window") -> Iterator[Command]:
    for group in (_file, _edit, _study, _view, _show):
        yield from group(window)


def _later(
    window: "Window", name: str, *arguments: object, **options: object
) -> Callable[[], object]:
    """A function of the bench, whose module is not imported before it is wanted."""
    return lambda: resolve_name(f"facegui.gui.{name}")(window.bench, *arguments, **options)


# fmt: off
def _file(window: "Window") -> Iterator[Command]:
    session, later = window.session, partial(_later, window)

    def has_scan() -> bool:
        return session.document is not None

    def can_import() -> bool:
        return has_scan() and not session.is_blind

    def in_study() -> bool:
        return session.queue is not None and not session.is_blind

    yield Command("open", "&File", "Open a scan…", "Ctrl+O",
                  lambda: choose_scan(window, window.open_path), icon="file-outline")
    yield Command("open folder", "&File", "Open a folder…", "Ctrl+Shift+O",
                  lambda: choose_folder(window, "Open a folder of scans", window.open_path),
                  icon="folder-outline")
    yield Command("welcome", "&File", "Samples and recent files", "Ctrl+H", window.show_welcome)
    yield Command("save", "&File", "Save", "Ctrl+S", window.save, has_scan, "content-save-outline")
    yield Command("history", "&File", "Earlier states…", "Ctrl+Shift+H",
                  later("dialogs.files:restore_earlier"), has_scan)
    yield Command("import", "&File/Import landmarks", "For this scan…", "Ctrl+I",
                  later("dialogs.importing:choose_for_scan"), can_import)
    yield Command("import table", "&File/Import landmarks", "For the study, from one file…", "",
                  later("dialogs.importing:choose_for_study", is_folder=False), in_study)
    yield Command("import folder", "&File/Import landmarks", "For the study, from a folder…", "",
                  later("dialogs.importing:choose_for_study", is_folder=True), in_study)
    yield Command("export", "&File", "Export landmarks…", "Ctrl+E",
                  later("dialogs.files:export_landmarks"), has_scan)
    yield Command("quit", "&File", "Quit", "Ctrl+Q", window.close)


def _edit(window: "Window") -> Iterator[Command]:
    session, editor = window.session, window.bench.editor

    def edit(name: str, title: str, keys: str, run: Callable[[], object], icon: str = "",
             short: str = "", menu: str = "&Edit", when: Callable[[], object] = lambda: True,
             ) -> Command:
        return Command(name, menu, title, keys, run, lambda: window.can_edit and when(), icon, short)

    def has_hints() -> bool:
        return not session.is_blind

    yield edit("undo", "Undo", "Ctrl+Z", editor.undo, "undo",
               when=lambda: session.document and session.document.undo_title)
    yield edit("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", editor.redo, "redo",
               when=lambda: session.document and session.document.redo_title)
    yield edit("confirm", "Confirm and go on", "Return Enter Space", editor.confirm, "check",
               "Confirm")
    yield edit("confirm all", "Confirm all, and go to the next scan", "A", editor.confirm_all,
               "check-all", "Confirm all")
    yield edit("occluded", "Mark occluded", "O", editor.toggle_occluded, "eye-off-outline",
               "Occluded")
    yield edit("absent", "Mark absent", "X", editor.toggle_absent, "close", "Absent")
    yield edit("rest absent", "Mark all unplaced points absent", "Shift+X", editor.mark_rest_absent)
    yield edit("restore", "Restore the proposal", "R", editor.restore, "restore", "Restore")
    yield edit("refit", "Refit the unchecked points", "Ctrl+R", partial(session.detect, "Refit"),
               "auto-fix", "Refit", when=has_hints)
    yield edit("expected", "Move a misfit to its expected place", "E", editor.take_expected,
               when=lambda: session.active in editor.misfits)
    yield edit("next point", "Next landmark", "J Ctrl+Down", partial(editor.step, 1))
    yield edit("previous point", "Previous landmark", "K Ctrl+Up", partial(editor.step, -1))
    yield edit("doubtful", "Most doubtful landmark", "D", editor.most_doubtful, when=has_hints)
    yield edit("centre", "Place it in the middle of the view", "P", editor.place_at_centre)
    for rank in range(1, 7):
        yield edit(f"candidate {rank}", f"Candidate {rank}", str(rank),
                   partial(editor.take_candidate, rank - 1), menu="&Edit/Take a candidate",
                   when=has_hints)
    for key, (right, up) in _ARROWS.items():
        yield edit(f"nudge {key}", f"Nudge {key.lower()}", key, partial(editor.nudge, right, up),
                   menu="&Edit/Nudge")
        yield edit(f"push {key}", f"Nudge far {key.lower()}", f"Shift+{key}",
                   partial(editor.nudge, _FAR_NUDGE * right, _FAR_NUDGE * up), menu="&Edit/Nudge")
    yield Command("escape", "&Edit", "Abandon the drag, or cancel", "Esc", window.escape)


def _study(window: "Window") -> Iterator[Command]:
    session, bench, later = window.session, window.bench, partial(_later, window)

    def in_folder() -> bool:
        return session.queue is not None

    def has_scan() -> bool:
        return session.document is not None

    def skip() -> None:
        if session.labels:
            bench.editor.review("Skip", skipped=not session.labels.review.skipped)
            if session.labels.review.skipped:
                bench.lookahead.next_unfinished()

    def is_flagged() -> bool:
        return bool(session.labels and session.labels.review.flagged)

    yield Command("next unfinished", "&Study", "Next unfinished scan", "N",
                  bench.lookahead.next_unfinished, in_folder, "skip-next")
    yield Command("next", "&Study", "Next scan", "PgDown", partial(bench.lookahead.go, 1), in_folder)
    yield Command("previous", "&Study", "Previous scan", "PgUp", partial(bench.lookahead.go, -1),
                  in_folder)
    yield Command("skip", "&Study", "Skip this scan", "Shift+N", skip, has_scan,
                  is_checked=lambda: session.labels and session.labels.review.skipped)
    yield Command("flag", "&Study", "Flag this scan", "G",
                  lambda: bench.editor.review("Flag", flagged=not is_flagged()), has_scan,
                  "flag-outline", is_checked=is_flagged)
    yield Command("note", "&Study", "Write a note", "Ctrl+N", window.scan_list.note.setFocus,
                  in_folder)
    yield Command("search", "&Study", "Search", "Ctrl+F", window.scan_list.search.setFocus, in_folder)
    yield Command("blind", "&Study", "Blind mode", "Ctrl+B", later("dialogs.study:toggle_blind"),
                  has_scan, is_checked=lambda: session.is_blind)
    yield Command("pass", "&Study", "Start a rater's pass…", "", later("dialogs.study:start_pass"),
                  has_scan)
    yield Command("template", "&Study", "Template…", "Ctrl+T",
                  later("dialogs.study:change_template"), has_scan)
    yield Command("accept", "&Study", "Switch to the learned model", "Ctrl+L", window.learner.accept,
                  lambda: window.learner.has_offer)
    yield Command("settings", "&Study", "Settings…", "Ctrl+,", later("dialogs.study:edit_settings"),
                  has_scan)
    yield Command("subjects", "&Study", "Import subjects and groups…", "",
                  later("dialogs.study:import_subjects"), in_folder)
    yield Command("labels folder", "&Study", "Keep labels in another folder…", "",
                  later("dialogs.study:choose_labels_folder"), has_scan)
    yield Command("report", "&Study", "Report and measurements…", "",
                  later("dialogs.files:write_study_report"), in_folder)


def _view(window: "Window") -> Iterator[Command]:
    viewport, view = window.bench.stage.main, window.bench.label_view
    surfaces = view.surfaces

    def is_labelling() -> bool:
        return view.is_on

    for index, (name, icon) in enumerate(WORKSPACES.items(), 1):
        yield Command(name, "&View", name, f"Ctrl+{index}", partial(window.go_to, name),
                      partial(window.allows, name), icon,
                      is_checked=partial(lambda own: window.workspace_name == own, name))
    for name, key, yaw, pitch, icon in (
        ("Front", "F", 0, 0, "face-man-outline"), ("Three-quarter", "Q", 40, 0, "rotate-3d-variant"),
        ("Side", "S", 90, 0, "head-outline"), ("From below", "B", 0, -50, ""),
    ):
        yield Command(name, "&View/Camera", name, key, partial(viewport.turn_to, yaw, pitch), icon=icon)
    yield Command("close up", "&View/Camera", "Close up on the landmark", "Z", view.close_up,
                  is_labelling, "magnify-plus-outline")
    for key, factor in (("+ =", 1.4), ("-", 1 / 1.4)):
        yield Command(f"zoom {key}", "&View/Camera", "Zoom in" if factor > 1 else "Zoom out", key,
                      partial(viewport.zoom, factor))
    for key, (right, up) in _ARROWS.items():
        yield Command(f"turn {key}", "&View/Camera", f"Turn {key.lower()}", f"Alt+{key}",
                      partial(viewport.orbit, 10 * right, -10 * up))
    for name in SURFACES:
        yield Command(name, "&View/Surface", name, "", partial(surfaces.choose, name), is_labelling,
                      is_checked=partial(lambda own: surfaces.name == own, name))
    yield Command("clay", "&View", "Texture or clay", "T",
                  lambda: surfaces.choose(CLAY if surfaces.name == TEXTURE else TEXTURE), is_labelling)
    yield Command("heatmap", "&View", "Next heatmap", "H", surfaces.cycle, is_labelling)
    for part, key in (("candidates", "C"), ("names", "L"), ("other raters", "Shift+R")):
        yield Command(part, "&View", f"Show {part}", key, partial(view.toggle, part), is_labelling,
                      is_checked=partial(view.shows.get, part))
    for name in THEMES:
        yield Command(name, "&View/Look", name, "", partial(window.set_theme, name),
                      is_checked=partial(lambda own: preferences().value("theme", "System") == own, name))


def _show(window: "Window") -> Iterator[Command]:
    def on_tour() -> bool:
        return window.workspace_name == "Tour"

    def tour(method: str, *arguments: object) -> Callable[[], object]:
        return lambda: getattr(window.go_to("Tour"), method)(*arguments)

    def export(title: str, name: str, function: str, *more: object) -> Callable[[], object]:
        return lambda: choose_new_file(
            window, title, name, lambda path: _later(window, f"recording:{function}", path, *more)()
        )

    def has_mesh() -> bool:
        return window.bench.stage.main.shown is not None

    yield Command("tour", "S&how", "Take the tour", "", tour("enter"), partial(window.allows, "Tour"),
                  "play-circle-outline")
    yield Command("pause", "S&how", "Pause or play", "Space", tour("toggle_pause"), on_tour)
    yield Command("forward", "S&how", "Next stop", "Right", tour("step", 1), on_tour)
    yield Command("back", "S&how", "Previous stop", "Left", tour("step", -1), on_tour)
    for key, name in enumerate(("Spin it", "Add noise", "Cut half away", None), 1):
        yield Command(f"treat {key}", "S&how/Rough treatment", name or "Undo the damage", str(key),
                      tour("treat", name), on_tour)
    yield Command("present", "S&how", "Presentation mode", "F11", window.toggle_presentation,
                  is_checked=lambda: window.is_presenting)
    yield Command("picture", "S&how", "Export a picture…", "Ctrl+P",
                  export("Picture", "face.png", "save_picture"), has_mesh)
    yield Command("turntable", "S&how", "Export a turntable…", "",
                  export("Animation (.gif or .webp)", "turntable.gif", "save_turntable"), has_mesh)
    yield Command("film", "S&how", "Export the tour…", "",
                  export("Animation (.gif or .webp)", "tour.gif", "save_tour"),
                  lambda: on_tour() and has_mesh())
    yield Command("help", "Hel&p", "Keys and mouse", "F1", window.show_help, icon="help-circle-outline")
# fmt: on
