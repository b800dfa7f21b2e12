import errno
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from facegui.core.errors import FileError, MalformedError, blaming
from facegui.core.landmarks import Labels, Landmark, Proposal, Status
from facegui.core.layers import Heatmap
from facegui.core.measurements import STANDARD_MEASUREMENTS, Measurement
from facegui.core.progress import portion
from facegui.core.template import Definition, Template
from facegui.core.units import Unit
from facegui.formats.templates import load_template

POINTS = {"a": np.array([3.0, 0, 0]), "o": np.zeros(3), "b": np.array([0, 4.0, 0])}


def template(names, **parts):
    return Template("t", tuple(map(Definition, names)), **parts)


@pytest.fixture
def labels():
    """A landmark of each status, named after it."""
    landmarks = tuple(
        Landmark(status, None if status in ("unplaced", "absent") else (1, 2, 3), status)
        for status in Status
    )
    return Labels(template(Status), landmarks)


def test_ground_truth_is_what_a_person_saw(labels):
    assert list(labels.ground_truth()) == ["confirmed", "placed"]
    assert list(labels.ground_truth(include_occluded=True)) == ["confirmed", "placed", "occluded"]


def test_a_detection_changes_no_checked_point_and_no_corrected_unit(labels):
    labels = replace(labels, unit=Unit(None, "user"))
    after = labels.with_proposals({s: Proposal((9, 9, 9)) for s in Status}, Unit(1.0, "inferred"))
    assert after.landmarks[2:] == labels.landmarks[2:] and after.unit == labels.unit
    assert [each.status for each in after.landmarks[:2]] == [Status.PROPOSED] * 2


def test_another_template_keeps_every_checked_point(labels):
    names = labels.with_template(template(["new", "placed"])).template.names
    assert names == ("new", "placed", "confirmed", "occluded", "absent")


def test_a_proposal_holds_only_what_a_file_can():
    assert Proposal(np.ones(3), np.nan) == Proposal((1.0, 1.0, 1.0), None)
    with pytest.raises(ValueError, match="finite"):
        Proposal((0, np.nan, 0))


@pytest.mark.parametrize(
    ("names", "parts"),
    [("", {}), ("aa", {}), ("ab", {"pairs": (("a", "c"),)}), ("ab", {"pairs": (("a", "a"),)})],
)
def test_an_unsound_template_is_refused(names, parts):
    with pytest.raises(ValueError, match="the template"):
        template(names, **parts)


def test_mirroring_exchanges_pairs():
    assert template("rml", pairs=(("r", "l"),)).mirror_order == [2, 1, 0]


@pytest.mark.parametrize(
    ("kind", "names", "mm", "value"),
    [
        ("distance", "ab", 10.0, 50),
        ("distance", "ab", None, None),
        ("distance", "az", 1.0, None),
        ("angle", "aob", None, 90),
        ("angle", "oob", None, None),
        ("ratio", "oaob", None, 0.75),
        ("ratio", "oabb", None, None),
    ],
)
def test_measurements(kind, names, mm, value):
    assert Measurement("m", kind, tuple(names)).of(POINTS, mm) == pytest.approx(value)


def test_the_clinical_template_gives_every_standard_measurement():
    needed = {name for each in STANDARD_MEASUREMENTS for name in each.landmarks}
    assert needed <= set(load_template("clinical32").names)


def test_nothing_is_in_mm_at_an_unknown_scale():
    assert (Unit().to_mm(2), Unit(10.0, "user").to_mm(2)) == (None, 20)
    assert [Unit(mm).name for mm in (None, 25.4, 2.0)] == ["arbitrary scale", "in", "2 mm per unit"]


@pytest.mark.parametrize("error", [MalformedError("too odd"), OSError(errno.EIO, "Too odd")])
def test_errors_name_the_file_and_the_cause(error):
    with pytest.raises(FileError, match=r"^a\.obj: too odd$"), blaming(Path("a.obj")):
        raise error


def test_a_layer_is_computed_once_and_only_when_asked():
    layer = Heatmap("h", iter([np.ones(2)]).__next__)
    assert not layer.is_computed
    assert layer.content is layer.content and layer.is_computed


def test_portions_of_progress_nest():
    seen = []
    portion(portion(lambda _, done: seen.append(done), 0.5, 1), 0, 0.5)("", 0.5)
    assert seen == [0.625]
