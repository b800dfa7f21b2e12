"""What a person must be told about the scan that has just opened."""

from facegui.gui.editor import Editor
from facegui.gui.session import Session


def tell_of_scan(session: Session, editor: Editor) -> None:
    notices, document, loaded = session.notices, session.document, session.loaded
    if not (document and loaded):
        return
    if loaded.mesh.warnings:
        notices.post("scan texture", " ".join(loaded.mesh.warnings), "warning")
    if document.unreadable:
        message = f"{document.unreadable}. It is left as it is, so nothing can be saved over it."
        notices.post("scan unreadable", message, "error")
    if document.was_recovered:
        notices.post("scan recovered", "Work that could not be saved last time is back.", "warning")
    if not document.labels.belongs_to(loaded.scan):

        def keep() -> None:
            editor.change("Keep the labels", lambda labels: labels.for_scan(loaded.scan))

        def start_again() -> None:
            editor.change("Start again", lambda labels: labels.blank(labels.template, loaded.scan))
            session.detect()

        notices.post(
            "scan changed",
            f"{session.specimen} has changed since it was labelled, so the points may be off it.",
            "warning",
            {"They still fit": keep, "Start again": start_again},
        )


def tell_of_detection(session: Session) -> None:
    session.notices.clear("scan face")
    if session.hints and session.hints.failure and session.labels:
        has_tried = len(session.labels.held) >= 3
        advice = (
            "You can go on placing points by hand."
            if has_tried
            else "Click three landmarks, and the rest will be fitted to them."
        )
        session.notices.post(
            "scan face", f"No face was found: {session.hints.failure}. {advice}", "warning"
        )


def hint(session: Session, editor: Editor) -> str:
    """What to do next."""
    labels, landmark = session.labels, session.landmark
    if not (labels and landmark):
        return (
            "Press N for the next unfinished scan."
            if session.queue
            else "Open a scan or a folder, or drop one here."
        )
    title = labels.template[landmark.name].title or landmark.name
    if landmark.name in editor.misfits:
        advice = "does not fit the others. E moves it to the expected place, unless it is right."
    elif labels.is_finished:
        return f"Every point is checked. {_onward(session)}"
    elif landmark.status.is_checked:
        advice = f"is {landmark.status}. Arrows nudge it, Enter goes on, R restores the proposal."
    elif landmark.position is None:
        advice = "is not placed. Click on the face to place it; O marks it occluded, X absent."
    elif landmark.is_estimate:
        advice = "is an estimate over a hole. Enter accepts it as occluded, or click where it is."
    else:
        advice = "is proposed. Enter confirms it, a drag or click corrects it. A confirms all."
    return f"{title} {advice}"


def _onward(session: Session) -> str:
    if session.queue is None:
        return "Drag one to correct it, or Ctrl+E exports them."
    others = (state for name, state in session.queue.states.items() if name != session.specimen)
    if any(state.is_unfinished for state in others):
        return "N opens the next unfinished scan."
    return "No scan is left: Audit finds slips, and Ctrl+E exports the study."
