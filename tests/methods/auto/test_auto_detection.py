from dataclasses import replace

import numpy as np
import pytest
from trimesh import creation

import facegui
from benchmarks.data import real_scans
from facegui.core.layers import Heatmap, LazyLayer
from facegui.core.scan import Scan
from facegui.core.template import Definition, Template
from facegui.formats.templates import load_template
from facegui.geometry.procrustes import Similarity, turn
from facegui.geometry.range_image import Grid, mesh_of


def mean_error(positions, truth):
    return np.mean([np.linalg.norm(positions[name] - at) for name, at in truth.items()])


@pytest.fixture(scope="module")
def found(sample):
    return facegui.detect(sample[0])


def test_every_sample_is_landmarked_through_the_public_names(samples):
    for scan, labels in samples:
        result = facegui.detect(facegui.read_scan(str(scan.path)), method="auto")
        assert mean_error(result.positions, labels.ground_truth()) < 2.5, scan.path.name
        assert result.unit.mm_per_unit == 1
        assert all(each.expected_error > 0 for each in result.proposals.values())


@pytest.mark.parametrize(
    ("mm", "shift", "inside_out", "unit"),
    [(1000, 0, False, 1000), (10, 0, True, 10), (1, 1e7, False, 1), (137, 5, True, None)],
)
def test_any_pose_unit_place_and_winding(sample, found, mm, shift, inside_out, unit):
    scan, move = sample[0], Similarity(turn(mm, 2 * mm + 70, 115), 1 / mm, np.full(3, shift))
    triangles = scan.triangles[:, ::-1] if inside_out else scan.triangles
    result = facegui.detect(Scan(move(scan.vertices.astype(float)), triangles))
    back = {name: move.inverse()(at) for name, at in result.positions.items()}
    assert mean_error(back, found.positions) < 0.5
    assert result.unit.mm_per_unit == unit


@pytest.mark.parametrize("is_cloud", [False, True])
def test_vertices_that_are_not_numbers_are_passed_over(sample, is_cloud):
    scan, labels = sample
    vertices = scan.vertices.copy()
    vertices[::150], vertices[1] = np.nan, np.inf
    result = facegui.detect(Scan(vertices) if is_cloud else Scan(vertices, scan.triangles))
    assert mean_error(result.positions, labels.ground_truth()) < 2


def shapes_without_a_face():
    random = np.random.default_rng(0)
    for name, mesh in (("ball", creation.icosphere(4, 90)), ("box", creation.box([150, 200, 180]))):
        yield pytest.param(Scan(np.array(mesh.vertices), np.array(mesh.faces)), id=name)
    rough = mesh_of(random.normal(0, 3, (70, 70)), Grid(0, 0, 3.0, 70, 70), np.inf)
    yield pytest.param(Scan(*rough), id="noise")
    yield pytest.param(Scan(random.normal(0, 50, (600, 3))), id="dust")
    yield pytest.param(Scan(np.zeros((2, 3))), id="two points")


@pytest.mark.parametrize("scan", list(shapes_without_a_face()))
def test_where_there_is_no_face_it_says_why_and_proposes_nothing(scan):
    result = facegui.detect(scan)
    assert result.failure and result.positions == {}


def test_near_points_follow_a_held_one(sample, found):
    up = found.frame.rotation[1]
    result = facegui.detect(sample[0], held={"ls": found.positions["ls"] + 4 * up})
    rise = {name: (at - found.positions[name]) @ up for name, at in result.positions.items()}
    assert rise["li"] > 0.5 and rise["li"] > 2 * abs(rise["ex_r"])


def test_three_clicked_points_start_a_fit_that_had_failed(sample):
    scan, labels = sample
    truth, settings = labels.ground_truth(), {"saliency": {"flatness": 1e9}}
    assert facegui.detect(scan, settings=settings).failure
    clicked = {name: truth[name] + 1 for name in labels.template.starters[:3]}
    assert mean_error(facegui.detect(scan, held=clicked, settings=settings).positions, truth) < 2.5


def test_the_larger_templates_are_proposed_in_their_places(sample, found):
    clinical, ibug = (
        {
            name: found.frame(at)
            for name, at in facegui.detect(sample[0], template=t).positions.items()
        }
        for t in ("clinical32", "ibug68")
    )
    midline = [clinical[name][1] for name in load_template("clinical32").names[:10]]
    assert midline == sorted(midline, reverse=True)
    assert len(clinical) >= 28 and len(ibug) >= 60
    for number, name in {"31": "prn", "40": "en_r", "55": "ch_l", "9": "gn"}.items():
        assert np.linalg.norm(ibug[number] - clinical[name]) < 8


def test_a_template_of_unknown_points_still_gets_the_frame_of_the_face(sample):
    result = facegui.detect(sample[0], template=Template("own", (Definition("mole"),)))
    assert result.frame and result.positions == {}


def test_half_a_face_leaves_the_far_side_unplaced(sample, found):
    scan, labels = sample
    is_kept = (found.frame(scan.vertices)[scan.triangles, 0] > -8).all(axis=1)
    positions = facegui.detect(replace(scan, triangles=scan.triangles[is_kept])).positions
    assert not {"ex_r", "ch_r"} & set(positions)
    near = {name: at for name, at in labels.ground_truth().items() if name.endswith("_l")}
    assert mean_error(positions, near) < 2.5


def test_layers_wait_to_be_asked_and_heatmaps_fit_the_scan(sample):
    layers = [each for each in facegui.detect(sample[0]).layers if isinstance(each, LazyLayer)]
    assert layers and not any(each.is_computed for each in layers)
    for layer in layers:
        assert layer.content is not None
        assert not isinstance(layer, Heatmap) or len(layer.content) == len(sample[0].vertices)


def test_the_real_scans_are_found_in_any_pose_and_scale(shared_data):
    scans, move = real_scans(), Similarity(turn(140, -65, 30), 0.37, np.ones(3))
    assert len(scans) == 7
    for real in scans:
        moved = facegui.detect(Scan(move(real.scan.vertices), real.scan.triangles)).positions
        back = {name: move.inverse()(at) for name, at in moved.items()}
        for positions in (facegui.detect(real.scan).positions, back):
            assert mean_error(positions, real.labels) * real.mm_per_unit < 6, real.name
