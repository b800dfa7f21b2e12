from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from facegui.core.landmarks import How, Landmark, Proposal, Status
from facegui.core.template import Definition, Template
from facegui.core.units import Unit
from facegui.formats.landmark_json import decode_labels, encode_labels
from facegui.formats.templates import load_template
from facegui.study.edits import Rater
from facegui.study.label_sets import start_set
from facegui.study.study import Study

ANN, MM = Rater("ann"), Unit(1.0, "inferred")
EDITS = {
    "place": lambda point: ANN.place(point, (1, 2, 3)),
    "confirm": ANN.confirm,
    "occluded": ANN.toggle_occluded,
    "absent": ANN.toggle_absent,
    "restore": lambda point: point.reset_to(point.proposal),
}
TEMPLATES = [
    load_template(),
    load_template("clinical32"),
    Template("own", (Definition("mole"), Definition("prn"))),
]
STEPS = st.lists(
    st.tuples(st.sampled_from([*EDITS, "template", "offer", "refit"]), st.integers(0, 5)),
    max_size=12,
)


def checked(document):
    return {each.name: each for each in document.labels.landmarks if each.status.is_checked}


@given(STEPS)
def test_undo_and_redo_retrace_every_decision_whenever_proposals_arrive(reopen, proposals, steps):
    document = reopen()
    trail = [checked(document)]
    for action, number in steps:
        before = document.labels
        if action == "offer":
            document.offer(proposals, MM)
            assert checked(document) == trail[-1]
            continue
        if action == "refit":
            document.refit("Refit", {name: Proposal((number, 9, 9)) for name in proposals}, MM)
            assert checked(document) == trail[-1]
        elif action == "template":
            document.change("Template", before.with_template(TEMPLATES[number % 3]))
            assert checked(document) == trail[-1]
        else:
            document.edit(action, [EDITS[action](before.landmarks[number % len(before.landmarks)])])
        trail += [checked(document)] * (document.labels != before)
        assert decode_labels(encode_labels(document.labels)) == document.labels
    for earlier in reversed(trail[:-1]):
        document.undo()
        assert checked(document) == earlier
    assert document.undo_title is None and document.labels.template == TEMPLATES[0]
    for later in trail[1:]:
        document.redo()
        assert checked(document) == later


@given(st.lists(st.sampled_from(["occluded", "absent", "restore"])), st.booleans())
def test_only_confirming_or_placing_makes_ground_truth(actions, estimate):
    point = Landmark("n").reset_to(Proposal((0, 0, 0), estimate=estimate))
    for action in actions:
        point = EDITS[action](point)
        assert not point.status.is_ground_truth


def test_an_estimate_over_a_hole_is_never_confirmed_as_seen():
    point = Landmark("n").reset_to(Proposal((0, 0, 0), estimate=True))
    assert ANN.confirm_all([point]) == []
    assert ANN.confirm(point).status is Status.OCCLUDED


def test_marking_occluded_twice_keeps_a_point_that_has_no_proposal():
    point = Landmark("n", (1, 2, 3), Status.CONFIRMED, how=How.SINGLY)
    assert ANN.toggle_occluded(ANN.toggle_occluded(point)).position == (1, 2, 3)


def test_undoing_an_early_edit_shows_what_the_detector_found_since(reopen, place, proposals):
    document = place(reopen(), "n", 99, save=False)
    document.change("Unit", replace(document.labels, unit=Unit(10.0, "user")))
    document.offer(proposals, MM)
    document.undo()
    assert document.undo() == "n"
    assert document.labels["n"].position == proposals["n"].position
    assert document.labels.unit == MM and not document.labels.ground_truth()


def test_proposals_alone_are_not_work(reopen, proposals):
    document = reopen()
    document.offer(proposals, MM)
    assert not document.has_unsaved_work


def test_a_blind_set_takes_no_proposal_from_anywhere(folder, reopen, place, proposals):
    name = start_set(Study.open(folder), ["a.ply"], "Bo", blind=True)
    main = reopen()
    main.offer(proposals, MM)
    place(main, "n", 1)
    blind = reopen(label_set=name)
    blind.offer(proposals, MM)
    blind.refit("Refit", proposals, MM)
    assert not any(each.position for each in blind.labels.landmarks)
    blind.store.path.write_bytes(main.store.path.read_bytes())
    assert reopen(label_set=name).labels["prn"].position is None


def test_a_point_is_blind_only_if_it_never_had_a_hint():
    blind = Rater("bo", blind=True)
    assert blind.place(blind.place(Landmark("n"), (0, 0, 0)), (1, 0, 0)).blind
    assert not blind.place(Landmark("n").reset_to(Proposal((0, 0, 0))), (1, 0, 0)).blind
