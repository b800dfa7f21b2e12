"""Writing files for other tools and other people, and restoring earlier labels."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from facegui.core.progress import Progress
from facegui.formats.exchange.files import FORMATS, OWN
from facegui.gui.bench import Bench
from facegui.gui.dialogs.choosing import choose_folder, choose_new_file
from facegui.gui.widgets import Dialog, Table, choice, row, text, tick_box
from facegui.study.exporting import ExportReport, Include, export_labels, export_study
from facegui.study.history import History


def export_landmarks(bench: Bench) -> None:
    session, study, labels = bench.session, bench.session.study, bench.session.labels
    if not (study and labels):
        return
    formats = [each for each in FORMATS if each is not OWN]
    kind = choice(f"{each.title} ({each.suffixes[0]})" for each in formats)
    scope = choice(["This scan", "The whole study"][: 2 if session.queue else 1])
    scope.setCurrentIndex(scope.count() - 1)
    proposals, occluded = (
        tick_box("Also unchecked proposals"),
        tick_box("Also estimates of occluded points"),
    )
    scan, label_set = study.scans / session.specimen, session.label_set

    def ask_where() -> None:
        chosen, is_study = formats[kind.currentIndex()], scope.currentIndex() == 1
        include, per_scan = (
            Include(proposals.isChecked(), occluded.isChecked()),
            is_study and not chosen.holds_many,
        )

        def write(target: Path, progress: Progress) -> ExportReport:
            if is_study:
                return export_study(
                    study.labels,
                    target,
                    chosen.name,
                    include,
                    label_set=label_set,
                    per_scan=per_scan,
                    progress=progress,
                )
            return export_labels(labels, target, chosen.name, include, scan)

        def start(target: Path) -> None:
            session.saver.save_now()
            session.worker.submit("Exporting", lambda progress: write(target, progress), tell)

        if per_scan:
            choose_folder(bench.window, "A folder for one file per scan", start)
        else:
            choose_new_file(
                bench.window,
                "Export",
                (study.scans.name if is_study else scan.stem) + chosen.suffixes[0],
                start,
            )

    def tell(report: ExportReport) -> None:
        message = " ".join([report.summary, *report.notes, *map(str, report.failures[:3])])
        has_gaps = report.failures or report.proposals_left_out or report.notes
        session.notices.post("export", message, "warning" if has_gaps else "info")

    about = text(
        "Only confirmed and placed points are ground truth. The others keep an empty slot.",
        dim=True,
    )
    Dialog(
        bench.window,
        "Export landmarks",
        "Export…",
        ask_where,
        row(scope, kind),
        about,
        proposals,
        occluded,
    )


def write_study_report(bench: Bench) -> None:
    session, study = bench.session, bench.session.study
    faces, coded = tick_box("Show a picture of each face"), tick_box("Replace names by codes")

    def ask_where() -> None:
        options = session.label_set, faces.isChecked(), coded.isChecked()

        def write(page: Path, progress: Progress) -> list[Path]:
            from facegui.study.records import Records
            from facegui.study.report import ReportOptions, write_report  # brings matplotlib

            assert study is not None
            return write_report(Records.of(study), page, ReportOptions(*options), progress)

        def start(page: Path) -> None:
            session.saver.save_now()
            session.background.submit(
                "Writing the report", lambda progress: write(page, progress), tell, rank=-1
            )

        choose_new_file(bench.window, "Report", "report.html", start)

    def tell(paths: list[Path]) -> None:
        show = {"Open the page": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(paths[0]))}
        session.notices.post(
            "export", f"Wrote {', '.join(path.name for path in paths)}.", choices=show
        )

    about = text("One web page, and a table of every scan's measurements beside it.")
    Dialog(bench.window, "Report", "Write…", ask_where, about, faces, coded)


def restore_earlier(bench: Bench) -> None:
    session, document = bench.session, bench.session.document
    if document is None:
        return
    versions = dict.fromkeys([document.scan.sha256, document.labels.scan_sha256])
    states = sorted(
        (s for sha in versions for s in History(sha, session.label_set).states()),
        key=lambda s: s.time,
        reverse=True,
    )
    table = Table("Saved", "Checked", "Differs from now in")
    now = {each.name: each for each in document.labels.landmarks}
    table.fill(
        [
            (
                f"{s.time:%Y-%m-%d %H:%M:%S}",
                s.labels.checked_count,
                " ".join(m.name for m in s.labels.landmarks if m != now.get(m.name)),
            )
            for s in states
        ],
        states,
    )

    def restore() -> None:
        if table.current is None:
            raise ValueError(
                "Choose a state." if states else "This scan's labels have not been saved yet."
            )
        earlier = table.current.labels.with_template(document.labels.template)
        document.change(
            "Restore an earlier state", replace(earlier, scan_file=document.labels.scan_file)
        )

    Dialog(
        bench.window,
        "Earlier states",
        "Restore",
        restore,
        table,
        text("Restoring can be undone.", dim=True),
        size=(560, 380),
    )
