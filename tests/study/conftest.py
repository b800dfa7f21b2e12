import pytest

from facegui.core.landmarks import Proposal
from facegui.formats.landmark_json import read_labels
from facegui.formats.scans import read_scan
from facegui.formats.templates import load_template
from facegui.study.edits import Rater
from facegui.study.study import Study


@pytest.fixture
def folder(tmp_path, write_scan):
    for name in "abc":
        write_scan(tmp_path / "scans" / f"{name}.ply")
    return tmp_path / "scans"


@pytest.fixture
def reopen(folder):
    """Opens a scan as the window does after a restart."""

    def open_document(specimen="a.ply", label_set="", study=None):
        study = study or Study.open(folder)
        scan = read_scan(study.scans / specimen)
        study.adopt_orphans(scan, specimen)
        return study.document(scan, specimen, label_set)

    return open_document


@pytest.fixture
def place():
    def place_at(document, name, x, *, save=True):
        point = Rater("ann").place(document.labels[name], (x, 0, 0))
        document.edit(f"Move {name}", [point], name)
        if save:
            document.save()
        return document

    return place_at


@pytest.fixture
def on_disk():
    """The x of each checked point in a landmark file."""
    return lambda path: {name: at[0] for name, at in read_labels(path).held.items()}


@pytest.fixture
def proposals():
    return {name: Proposal((i, 5, 0), 1.0, "m") for i, name in enumerate(load_template().names)}
