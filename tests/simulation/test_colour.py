from dataclasses import replace

import numpy as np
import pytest

from facegui.formats.scans import read_scan
from facegui.simulation.conditions import PLAIN
from facegui.simulation.studies import Simulator


@pytest.fixture
def simulator(shared_data):
    def make(**changes):
        conditions = replace(PLAIN, scanner="single", **changes)
        return Simulator(shared_data / "head-models", 4, conditions=conditions, scans_per_person=2)

    return make


def test_colour_changes_no_shape_and_is_written(simulator, tmp_path):
    bare, coloured = simulator(colour=False).scan(0)[0], simulator().scan(0)[0]
    assert bare.colours is None
    assert np.array_equal(bare.vertices, coloured.vertices)
    simulator().write(0, tmp_path / "a.ply")
    assert np.array_equal(read_scan(tmp_path / "a.ply").colours, coloured.colours)


def test_lips_are_redder_than_the_chin_and_a_person_keeps_their_skin(simulator):
    def colour(index, *names):
        scan, labels = simulator(lighting="none").scan(index)
        place = np.average([labels.ground_truth()[name] for name in names], axis=0)
        return scan.colours[np.linalg.norm(scan.vertices - place, axis=1).argsort()[:9]].mean(0)

    lip, chin = colour(0, "li", "li", "li", "ls"), colour(0, "pg")
    assert lip[0] / lip[1] > 1.05 * chin[0] / chin[1]
    assert colour(1, "pg") == pytest.approx(chin, abs=10)


def test_light_from_the_side_is_less_even(simulator):
    unlit, frontal, side = (
        simulator(lighting=lighting).scan(0)[0].colours[:, 0].astype(float)
        for lighting in ("none", "frontal", "side")
    )
    assert (side / unlit).std() > (frontal / unlit).std() > 0.01
