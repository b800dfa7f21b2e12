"""A study as one self-contained web page, and a table of its measurements."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import jinja2
import numpy as np

from facegui.core.errors import FileError, blaming
from facegui.core.locations import resource
from facegui.core.progress import Progress, portion, silent
from facegui.formats.atomic import write_atomically
from facegui.formats.exchange.fields import as_cell, encode_rows, from_cell, rows
from facegui.formats.exchange.files import text_of
from facegui.study import report_pictures
from facegui.study.agreement import agreement
from facegui.study.audit import audit
from facegui.study.measuring import MeasurementTable
from facegui.study.queue import Queue, ScanState
from facegui.study.records import Records
from facegui.study.study import MAIN_SET

_MOST_FINDINGS, _MOST_FACES = 100, 600
_OUR_PAGE, _OUR_TABLE = b'name="generator" content="facegui"', b"specimen,state,checked"
_OUR_KEY = b"code,specimen"


@dataclass(frozen=True)
class ReportOptions:
    label_set: str = MAIN_SET
    faces: bool = False
    coded: bool = False  # leave out every name, note and group that could tell who is who


def write_report(
    records: Records, page: Path, options: ReportOptions, progress: Progress = silent
) -> list[Path]:
    """The page, the table, and with codes their key, which must not be passed on."""
    label_set, table = options.label_set, page.with_suffix(".csv")
    if not records.specimens:
        raise FileError(records.study.scans, "it holds no scans")
    if label_set and label_set not in records.sets:
        raise FileError(records.study.labels, f"it has no label set called {label_set}")
    _check_replaceable(page, _OUR_PAGE)
    _check_replaceable(table, _OUR_TABLE)
    labelled = records.sets.get(label_set, {})
    queue = Queue(records.study, label_set, records.specimens)
    states = {
        s: queue.state_of(labelled[s], ScanState()) if s in labelled else queue.read(s)
        for s in queue.specimens
    }
    key = page.with_name(f"{page.stem}-private-key.csv")
    codes = _codes(list(states), key) if options.coded else {}
    names = (
        {s: code for s, code in codes.items() if s in states}
        if options.coded
        else {s: s for s in states}
    )
    about = {
        specimen: {
            "specimen": name,
            "state": states[specimen].phase.value,
            "checked": str(states[specimen].checked),
        }
        | ({} if options.coded else _private(records, specimen, states[specimen]))
        for specimen, name in names.items()
    }
    measured = MeasurementTable.of(records, label_set)
    checked = audit(
        records, label_set, progress=portion(progress, 0, 0.7 if options.faces else 0.9)
    )
    findings = [each for each in checked.findings if each.specimen in names]
    if options.coded:  # why a file cannot be read may quote from it
        vague = "the scan cannot be read, or has changed since it was labelled"
        findings = [each if each.landmark else replace(each, reason=vague) for each in findings]
    shown = [s for s in names if s in labelled][:_MOST_FACES] if options.faces else []
    faces = {}
    for done, specimen in enumerate(shown):
        progress("Drawing faces", 0.7 + 0.25 * done / len(shown))
        faces[names[specimen]] = report_pictures.face(
            records.study.scans / specimen, labelled[specimen]
        )
    landmarks = [each for labels in labelled.values() for each in labels.landmarks]
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    text = environment.from_string(resource("report.html").read_text("utf-8")).render(
        title="Landmark study" if options.coded else records.study.scans.name,
        is_coded=options.coded,
        names=names,
        rows=list(about.values()),
        phases=Counter(state.phase.value for state in states.values()),
        statuses=Counter(each.status.value for each in landmarks),
        hows=Counter(each.how.value + (", blind" * each.blind) for each in landmarks if each.how),
        raters=len({each.rater for each in landmarks if each.rater}),
        findings=findings[:_MOST_FINDINGS],
        finding_count=len(findings),
        shape_plot=report_pictures.shapes(checked),
        agreement=agreement(records),
        measurements=_summaries(measured),
        measurement_plot=report_pictures.histograms(measured),
        faces=faces,
        problems=[str(problem) for problem in records.problems],
    )
    if options.coded:
        pairs = [("code", "specimen"), *((code, as_cell(name)) for name, code in codes.items())]
        write_atomically(key, encode_rows(pairs).encode("utf-8-sig", errors="backslashreplace"))
    write_atomically(page, text.encode(errors="backslashreplace"))
    write_atomically(table, measured.csv(about))
    return [page, table, key] if options.coded else [page, table]


def _check_replaceable(path: Path, signature: bytes) -> None:
    with blaming(path):
        if path.exists():
            with path.open("rb") as file:
                if signature not in file.read(400):
                    raise FileError(path, "it exists and is not an earlier report")


def _codes(specimens: list[str], key: Path) -> dict[str, str]:
    """In random order, since the alphabet would give names away.

    Those in an earlier `key` stay, or a report that was passed on could no longer be decoded.
    """
    _check_replaceable(key, _OUR_KEY)
    with blaming(key):
        listed = [cells for _, cells in rows(text_of(key), ",")] if key.exists() else []
    codes = {from_cell(row[1]): row[0] for row in listed[1:] if len(row) == 2}
    new, taken = [each for each in specimens if each not in codes], set(codes.values())
    free = (code for number in count(1) if (code := f"S{number:04d}") not in taken)
    return codes | dict(zip(random.SystemRandom().sample(new, len(new)), free, strict=False))


def _private(records: Records, specimen: str, state: ScanState) -> dict[str, str]:
    ours = {"flagged": "yes" * state.review.flagged, "note": state.review.note}
    taken = ("specimen", "state", "checked", *ours)
    return ours | {
        f"{k} (group)" if k in taken else k: v for k, v in records.groups(specimen).items()
    }


def _summaries(measured: MeasurementTable) -> list[tuple[str, int, float, float, float, float]]:
    summaries = []
    for column, title in enumerate(measured.titles):
        values = np.array(
            [row[column] for row in measured.values.values() if row[column] is not None]
        )
        if len(values):
            spread = values.std(ddof=1) if len(values) > 1 else 0.0
            summaries.append(
                (title, len(values), values.mean(), spread, values.min(), values.max())
            )
    return summaries
