import csv
from dataclasses import replace

import numpy as np
import pytest

from facegui.core.errors import FileError
from facegui.core.landmarks import How, Labels, Landmark, Proposal, Status, as_point
from facegui.core.scan import Scan
from facegui.core.template import Definition, Template
from facegui.core.units import Unit
from facegui.formats.exchange.files import FORMATS, format_named
from facegui.formats.exchange.points import Slot, Specimen
from facegui.formats.scans import read_scan
from facegui.formats.templates import load_template
from facegui.geometry.range_image import Grid, mesh_of
from facegui.geometry.surface import Surface
from facegui.study.exporting import EVERYTHING, export_labels
from facegui.study.importing import (
    Origin,
    WhichSpecimenError,
    imported_landmarks,
    plan_import,
    plan_points,
)
from facegui.study.specimen_matching import Found

MM = Unit(1.0, "inferred")


def height(x, y):
    """A dome with its top at the origin, so that turned or shrunken points come close to it too."""
    return -(x * x + y * y) / 200 + y**3 / 60_000


PLACES = {
    "ex_r": (-44, 36), "en_r": (-16, 36), "en_l": (16, 36), "ex_l": (44, 36), "n": (0, 42),
    "prn": (0, 0), "sn": (0, -12), "al_r": (-18, -6), "al_l": (18, -6), "ch_r": (-26, -36),
    "ch_l": (26, -36), "ls": (0, -28), "li": (0, -44), "pg": (0, -66),
}  # fmt: skip
TRUTH = {name: (x, y, height(x, y)) for name, (x, y) in PLACES.items()}
POSITIONS = tuple(TRUTH.values())


@pytest.fixture(scope="module")
def scan():
    grid = Grid(-80, -80, 2, 81, 81)
    x, y, _ = grid.points(np.zeros((81, 81))).transpose(2, 0, 1)
    return Scan(*mesh_of(height(x, y), grid, 10))


def proposed(template, scan, positions, unit=MM):
    rng = np.random.default_rng(0)
    proposals = {n: Proposal(as_point(p + rng.normal(0, 1, 3))) for n, p in positions.items()}
    return Labels.blank(template, scan).with_proposals(proposals, unit)


@pytest.fixture
def labels(scan):
    return proposed(load_template(), scan, TRUTH)


@pytest.fixture
def plan(scan, labels, tmp_path):
    def of(specimen, format="csv", labels=labels):
        (tmp_path / "points").write_bytes(format_named(format).encode([specimen]))
        return plan_import(tmp_path / "points", scan, Surface.of(scan), labels)

    return of


def face(names=tuple(TRUTH), positions=POSITIONS, **about):
    return Specimen("a", tuple(map(Slot, names, positions)), **about)


def assert_true_places(plan):
    assert {match.name for match in plan.matches} == set(TRUTH)
    for match in plan.matches:
        assert match.position == pytest.approx(TRUTH[match.name])


@pytest.mark.parametrize("space", ["LPS", "RAS"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("scale", [1, 0.001, 10])
@pytest.mark.parametrize("unit", [MM, Unit()])
def test_the_surface_settles_frame_and_unit_whatever_the_file_says(
    plan, labels, space, sign, scale, unit
):
    written = face(space=space, mm_per_unit=1.0).scaled((sign * scale, sign * scale, scale))
    planned = plan(written, "slicer", replace(labels, unit=unit))
    assert_true_places(planned)
    assert not planned.needs_approval
    assert len(planned.notes) == (sign < 0) + (scale != 1)


def test_points_of_another_scan_are_refused(plan):
    with pytest.raises(FileError, match="do not lie on this scan"):
        plan(face(positions=np.array(list(TRUTH.values())) + 40))


def test_a_point_off_the_surface_needs_approval(plan, labels):
    planned = plan(face(positions=(TRUTH | {"prn": (0, 0, 9)}).values()))
    assert planned.needs_approval
    assert planned.notes == ["Not on the surface: prn."]
    new = imported_landmarks(planned, labels, Origin.PROGRAM)
    assert [each.name for each in new if each.is_estimate] == ["prn"]


def test_aliases_need_no_approval_and_a_known_name_is_not_taken_for_another(plan):
    names = ["exR", "Endocanthion right", "pn", "Glabella"]
    planned = plan(face(names, [TRUTH[name] for name in ("ex_r", "en_r", "prn", "n")]))
    assert [match.name for match in planned.matches] == ["ex_r", "en_r", "prn"]
    assert (planned.unmatched, planned.needs_approval) == (("Glabella",), False)


def test_sides_named_as_a_viewer_sees_them_are_swapped(plan, labels):
    planned = plan(face([labels.template.names[index] for index in labels.template.mirror_order]))
    assert_true_places(planned)
    assert planned.needs_approval


def test_unnamed_points_are_matched_by_position_for_approval(plan):
    positions = [(60, -60, height(60, -60)), *reversed(TRUTH.values())]
    planned = plan(face([""] * 15, positions), "tps")
    assert_true_places(planned)
    assert (planned.unmatched, planned.needs_approval) == (("point1",), True)


def test_without_proposals_only_order_can_match(plan, scan, labels):
    blank = Labels.blank(labels.template, scan)
    planned = plan(face([""] * 14), "tps", blank)
    assert_true_places(planned)
    assert planned.needs_approval
    assert plan(face([""] * 13), "tps", blank).matches == ()


@pytest.mark.parametrize(
    ("first", "step", "is_sure"), [(1, 1, True), (0, 1, False), (14, -1, False)]
)
def test_numbers_count_as_names_only_where_positions_agree(plan, scan, first, step, is_sure):
    numbers = [str(number) for number in range(1, 15)]
    template = Template("numbers", tuple(map(Definition, numbers)))
    labels = proposed(template, scan, dict(zip(numbers, TRUTH.values(), strict=True)))
    planned = plan(face([str(first + step * n) for n in range(14)]), "pp", labels)
    assert [match.name for match in planned.matches] == numbers
    assert planned.needs_approval != is_sure


@pytest.mark.parametrize(
    ("origin", "status"),
    [(Origin.PERSON, Status.PLACED), (Origin.PROGRAM, Status.PROPOSED), (None, Status.PROPOSED)],
)
def test_only_a_persons_word_makes_ground_truth(plan, labels, origin, status):
    planned = plan(face())
    assert planned.must_ask_origin
    new = imported_landmarks(planned, labels, origin, rater="ann")
    assert [each.status for each in new] == [status] * 14
    assert (new[0].how, new[0].rater) == (
        (How.IMPORTED, "ann") if status.is_checked else (None, None)
    )


def test_checked_points_yield_only_to_a_person_and_on_request(plan, labels):
    labels = labels.with_landmarks(
        [Landmark("n", (0, 41, -7), Status.PLACED), Landmark("pg", None, Status.ABSENT)]
    )
    planned = plan(face(positions=(TRUTH | {"sn": None}).values()), labels=labels)
    assert planned.conflicts == ("n", "pg")

    def untouched(origin, **options):
        return set(TRUTH) - {
            each.name for each in imported_landmarks(planned, labels, origin, **options)
        }

    assert untouched(Origin.PROGRAM, replace_checked=True) == {"n", "pg", "sn"}
    assert untouched(Origin.PERSON) == {"n", "pg", "sn"}
    assert untouched(Origin.PERSON, replace_checked=True) == {"sn"}


@pytest.mark.parametrize("format", FORMATS, ids=lambda each: each.name)
def test_no_round_trip_turns_a_proposal_into_ground_truth(format, scan, labels, tmp_path):
    mixed = labels.with_landmarks([Landmark("n", TRUTH["n"], Status.PLACED)])
    export_labels(mixed, tmp_path / "out", format.name, EVERYTHING)
    planned = plan_import(tmp_path / "out", scan, Surface.of(scan), labels)
    assert planned.must_ask_origin != format.keeps_status
    origin = Origin.PERSON if format.keeps_status else None
    back = labels.with_landmarks(imported_landmarks(planned, labels, origin))
    assert list(back.ground_truth()) == (["n"] if format.keeps_status else [])
    assert [each.position for each in back.landmarks] == [each.position for each in mixed.landmarks]


def test_the_scan_is_picked_out_of_many(scan, labels, tmp_path):
    table = [replace(face().scaled((1, 1, 2)), name="v1/a"), replace(face(), name="v2/a")]
    (tmp_path / "all").write_bytes(format_named("nts").encode(table))
    surface, scan = Surface.of(scan), replace(scan, path=tmp_path / "v2" / "a.obj")
    assert_true_places(plan_import(tmp_path / "all", scan, surface, labels))
    with pytest.raises(WhichSpecimenError, match="v1/a, v2/a") as caught:
        plan_import(tmp_path / "all", scan, surface, labels, "b.obj")
    assert_true_places(plan_points(caught.value.choices[1], scan, surface, labels))


def test_an_approved_plan_serves_scans_whose_points_come_in_the_same_order(scan, labels, tmp_path):
    def planned(positions, like=None):
        found = Found(tmp_path, face([""] * 14, positions))
        return plan_points(found, scan, Surface.of(scan), labels, like)

    backwards = list(TRUTH.values())[::-1]
    approved = planned(backwards)
    same, other = planned(backwards, approved), planned(backwards[1:] + backwards[:1], approved)
    assert (approved.needs_approval, same.needs_approval, other.needs_approval) == (
        True,
        False,
        True,
    )
    assert_true_places(same)
    assert_true_places(other)


@pytest.mark.parametrize("template", ["face14", "ibug68"])
def test_real_points_that_are_not_in_ibug_order(shared_data, template):
    folder = shared_data / "scans" / "james"
    with (folder / "reference.csv").open() as file:
        truth = {row[0]: np.array(row[1:], float) for row in list(csv.reader(file))[1:]}
    if template == "ibug68":
        truth = {"37": truth["ex_r"], "46": truth["ex_l"], "31": truth["prn"], "49": truth["ch_r"]}
    chosen = load_template(template)
    scan = read_scan(folder / "james.obj")
    planned = plan_import(
        folder / "james.ljson", scan, Surface.of(scan), proposed(chosen, scan, truth)
    )
    assert planned.needs_approval
    assert planned.must_ask_origin
    assert len(planned.unmatched) == 68 - len(truth)
    for match in planned.matches:
        assert np.linalg.norm(match.position - truth[match.name]) < (
            3 if match.name[:2] in ("ch", "49") else 0.01
        )
