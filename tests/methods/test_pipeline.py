from dataclasses import replace

import numpy as np
import pytest

import facegui
from facegui.core.errors import CancelledError, FaceguiError
from facegui.core.landmarks import Proposal
from facegui.core.layers import LandmarkSet
from facegui.core.scan import Scan
from facegui.core.units import Unit
from facegui.formats.templates import load_template
from facegui.methods.pipeline import Answer, Method, NoFaceError, Request, Run
from facegui.methods.scales import infer_unit

REQUEST, SCAN = Request(load_template()), Scan(np.eye(3))


def first(job, size: int = 1):
    job.model.append("first")
    job.show(LandmarkSet("Points", {}))
    return size


def second(job, least: int = 0):
    job.model.append("second")
    if job.output_of(first) < least:
        raise NoFaceError("too small")
    return job.output_of(first) * (job.mm_per_unit or 1)


def last(job):
    job.model.append("last")
    job.show(LandmarkSet("Points", job.held))
    return Answer({"n": Proposal((job.output_of(second), len(job.held), 0))})


TOY = Method("toy", (first, second, last), lambda path: [])


@pytest.mark.parametrize(
    ("change", "rerun", "position"),
    [
        ({}, [], [1, 0, 0]),
        ({"template": load_template("ibug68")}, [], [1, 0, 0]),
        ({"held": {"prn": (0, 0, 0)}}, ["last"], [1, 1, 0]),
        ({"mm_per_unit": 10}, ["second", "last"], [10, 0, 0]),
        ({"settings": {"first": {"size": 1}}}, [], [1, 0, 0]),
        ({"settings": {"first": {"size": 2}}}, ["first", "second", "last"], [2, 0, 0]),
    ],
)
def test_a_change_reruns_only_what_it_affects(change, rerun, position):
    run = Run(TOY, [], SCAN)
    run.detect(REQUEST)
    run.model.clear()
    assert run.detect(replace(REQUEST, **change)).positions["n"].tolist() == position
    assert run.model == rerun


def test_a_failure_keeps_the_layers_so_far_and_can_be_put_right():
    run = Run(TOY, [], SCAN)
    run.detect(REQUEST)
    failed = run.detect(replace(REQUEST, settings={"second": {"least": 5}}))
    assert (failed.failure, failed.positions, len(failed.layers)) == ("too small", {}, 1)
    assert list(run.detect(REQUEST).positions) == ["n"]


def test_a_cancelled_run_goes_on_where_it_stopped():
    def cancel(activity, fraction):
        if fraction > 0.5:
            raise CancelledError

    run = Run(TOY, [], SCAN)
    with pytest.raises(CancelledError):
        run.detect(REQUEST, cancel)
    assert run.detect(REQUEST).positions and run.model == ["first", "second", "last"]


def test_the_later_layer_of_a_name_stands():
    (layer,) = facegui.detect(SCAN, TOY, held={"n": np.ones(3)}).layers
    assert layer.positions == {"n": (1, 1, 1)}


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"method": "best"}, "auto or clement"),
        ({"method": TOY, "settings": {"first": {"sise": 1}}}, "first.size"),
        ({"template": "face15"}, "face14"),
        ({"model": "gone.npz"}, "gone.npz: no such file"),
    ],
)
def test_a_wrong_name_is_answered_with_the_right_ones(options, told):
    with pytest.raises(FaceguiError, match=told):
        facegui.detect(SCAN, **options)


@pytest.mark.parametrize(
    ("adult_scale", "size_from_shape", "mm"),
    [(1.0, 1.0, 1), (950.0, 1.0, 1000), (1.6, 0.65, 1), (1.6, 1.0, None), (130.0, 1.0, None)],
)
def test_a_unit_is_inferred_only_where_it_gives_a_human_size(adult_scale, size_from_shape, mm):
    assert infer_unit(SCAN, adult_scale, size_from_shape) == (
        Unit(mm, "inferred") if mm else Unit()
    )
