"""Building the dense atlas of the `auto` method from simulated people."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import cKDTree
from sklearn.utils.extmath import randomized_svd

from facegui.core.arrays import Array
from facegui.core.template import Definition, Template
from facegui.geometry.procrustes import fit_similarity, turn
from facegui.geometry.range_image import Grid, rasterise
from facegui.geometry.surface import vertex_normals
from facegui.learning.shapes import spread_out
from facegui.methods.auto.atlas import Atlas
from facegui.methods.auto.model import AutoModel
from facegui.methods.auto.stages import AUTO
from facegui.methods.pipeline import Request, Run
from facegui.simulation.head_models import HeadModel, landmark_vertices, load_head_models
from facegui.simulation.studies import Simulator

_POINTS, _MODES = 2200, 180
_NORMAL_LEVER_MM = 6.0  # keeps an upper lip from being matched to a lower one


def build_atlas(model: AutoModel, simulator: Simulator, people: int) -> Atlas:
    heads = load_head_models(simulator.head_models)
    names = list(landmark_vertices("ict"))
    vertices = {"ict": _face_vertices(heads["ict"])}
    if "makehuman" in heads:
        vertices["makehuman"] = _matching(heads["ict"], vertices["ict"], heads["makehuman"])
    faces = []
    for index in range(people):
        person = simulator.person(index)
        own = np.array([person.landmarks[name] for name in model.template.names])
        points = [
            np.array([person.landmarks[name] for name in names]),
            person.skin[vertices[person.groups["model"]]],
        ]
        faces.append(fit_similarity(own, model.mean)(np.concatenate(points)))
    mean = np.mean(faces, axis=0)
    offsets = (faces - mean).reshape(people, -1).astype(np.float32)
    _, spreads, directions = randomized_svd(offsets, min(_MODES, people - 1), random_state=0)
    modes = (directions.T * spreads / np.sqrt(people)).reshape(len(mean), 3, -1)
    # The detector's frame is a little off, so the atlas may also shift, turn and grow.
    slack = [np.tile(axis, (len(mean), 1)) for axis in np.eye(3)]
    slack += [0.02 * np.cross(axis, mean) for axis in np.eye(3)] + [0.02 * mean]
    normals = vertex_normals(heads["ict"].upright.astype(float), heads["ict"].triangles)[
        vertices["ict"]
    ]
    return Atlas(
        np.array(names),
        mean,
        np.concatenate([np.zeros((len(names), 3)), normals]),  # named points lie in creases
        np.concatenate([modes, np.stack(slack, axis=2)], axis=2).astype(np.float32),
        np.ones(len(names)),
    )


def with_calibrated_atlas(
    model: AutoModel, atlas: Atlas, simulator: Simulator, scans: int
) -> AutoModel:
    """`atlas.errors` must be all ones, so that expected errors come out as their multiplier."""
    template = Template("atlas", tuple(map(Definition, atlas.names.tolist())))
    model, simulator = replace(model, atlas=atlas), replace(simulator, template=template)
    actual, expected = np.full((2, len(atlas.names)), 1e-9)
    for index in range(scans):
        scan, labels = simulator.scan(index)
        proposals = Run(AUTO, model, scan).detect(Request(template)).proposals
        for row, landmark in enumerate(labels.landmarks):
            if proposal := proposals.get(landmark.name):
                actual[row] += np.linalg.norm(np.array(proposal.position) - landmark.position)
                expected[row] += proposal.expected_error or 0.0
    return replace(model, atlas=replace(atlas, errors=actual / expected))


def _face_vertices(head: HeadModel) -> Array:
    """Evenly spread over the visible skin from ear to ear, and from forehead to throat."""
    points, marks = head.upright.astype(float), landmark_vertices(head.name)
    seen = np.zeros(len(points), bool)
    for view in (turn(), turn(60), turn(-60), turn(0, -35)):
        turned = points @ view.T
        grid = Grid.around(turned, 0.5, margin=1)
        column, row = np.rint(grid.pixels(turned)).astype(int).T
        seen |= ~(turned[:, 2] < rasterise(turned, head.triangles, grid)[row, column] - 1)
    _, y, z = points.T
    seen &= (y < y[marks["g"]] + 30) & (y > y[marks["gn"]] - 8) & (z > z[marks["t_l"]] - 8)
    skin = np.flatnonzero(seen & ~head.eyeballs)
    return skin[spread_out(points[skin], _POINTS)]


def _matching(source: HeadModel, vertices: Array, target: HeadModel) -> Array:
    named = [each.upright[list(landmark_vertices(each.name).values())] for each in (source, target)]
    warped = RBFInterpolator(*named, kernel="linear", degree=1, smoothing=0.1)(
        source.upright[vertices]
    )
    own, theirs = (
        _NORMAL_LEVER_MM * vertex_normals(each.upright.astype(float), each.triangles)
        for each in (source, target)
    )
    skin = np.flatnonzero(~target.eyeballs)
    tree = cKDTree(np.c_[target.upright, theirs][skin])
    return skin[tree.query(np.c_[warped, own[vertices]])[1]]
