import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facegui.core.scan import Scan, Texture
from facegui.geometry.procrustes import Similarity, turn
from facegui.geometry.surface import Surface
from facegui.methods.salah.albedo import recover_albedo
from facegui.methods.salah.gabor import bunch_similarity, gabor_magnitudes, jets
from facegui.methods.salah.kernels import learn_cascade, responses, window
from facegui.methods.salah.maps import fine_shifts
from facegui.methods.salah.patches import PATCHINGS
from facegui.methods.salah.preparation import Prepared, face_mask
from facegui.methods.salah.view import View
from facegui.simulation.shapes import sheet

Y, X = np.mgrid[-40:41, -40:41].astype(float)
DOME = np.sqrt(70**2 - X**2 - Y**2)
POINTS, TRIANGLES = sheet(np.dstack([X, Y, DOME]))


def view_of(scan, rotation=None, scale=1.0):
    rotation = np.eye(3) if rotation is None else rotation
    return View(scan, Surface.of(scan), Similarity(rotation, scale, np.zeros(3)))


@given(st.tuples(*[st.floats(-180, 180)] * 3), st.floats(0.5, 2))
def test_pixels_lead_back_to_the_scan(angles, scale):
    view = view_of(Scan(POINTS + 300, TRIANGLES), turn(*angles), scale)
    assert view.in_scan(view.pixels(POINTS[::99])) == pytest.approx(POINTS[::99])


@pytest.mark.parametrize("triangles", [TRIANGLES, TRIANGLES[:, ::-1]])
def test_a_texture_and_vertex_colours_give_the_same_image(triangles):
    grey = (100 + 2 * X + Y / 2).astype(np.uint8)
    png = io.BytesIO()
    Image.fromarray(grey[::-1]).save(png, "PNG")
    uv = (POINTS[:, :2] + 40.5) / 81
    texture = Texture((png.getvalue(),), uv, triangles, np.zeros(len(triangles), int))
    textured = view_of(Scan(POINTS, triangles, texture=texture))
    coloured = view_of(Scan(POINTS, triangles, np.repeat(grey.reshape(-1, 1), 3, axis=1)))
    assert np.nanmax(abs(textured.intensity - coloured.intensity)) < 0.01
    assert np.nanmax(abs(textured.on_vertices(textured.intensity) - grey.ravel() / 255)) < 0.01


def test_one_colour_all_over_is_no_colour():
    assert view_of(Scan(POINTS, TRIANGLES, np.full(POINTS.shape, 200, np.uint8))).intensity is None


def test_the_mask_closes_gaps_and_drops_scraps():
    valid = (np.hypot(X, Y) < 25) & (np.hypot(X, Y) > 4)
    valid[10:12, 10:12] = True
    mask = face_mask(valid, 7)
    assert mask[40, 40]
    assert not mask[10, 10]


def test_preparation_removes_a_spike():
    spiked = POINTS.copy()
    spiked[len(spiked) // 2, 2] += 20
    clean, prepared = (Prepared.of(view_of(Scan(each, TRIANGLES))) for each in (POINTS, spiked))
    assert np.ptp((prepared.depth - clean.depth)[clean.mask]) < 0.5


def test_albedo_loses_the_shading_and_keeps_a_mark():
    mark = np.hypot(X - 5, Y) < 4
    lit = (0.5 + 0.5 * X / 70) * np.where(mark, 0.5, 1)
    albedo = recover_albedo(lit, DOME, np.ones(X.shape, bool))
    assert albedo[~mark].std() < 0.2 * lit[~mark].std()
    assert albedo[mark].mean() < 0.6 * albedo[~mark].mean()


@pytest.mark.parametrize("orientation", range(8))
def test_each_gabor_channel_answers_its_own_stripes(orientation):
    angle = orientation * np.pi / 8
    stripes = 5 + np.sin(0.4 * (X * np.cos(angle) + Y * np.sin(angle)))
    assert gabor_magnitudes(stripes)[:, 40, 40].argmax() == orientation


def test_mirrored_patches_are_those_of_the_mirrored_image():
    image, patching = np.random.default_rng(0).random(X.shape), PATCHINGS["gabor"]
    own, flipped = (
        patching.cut(gabor_magnitudes(each), np.array([[40, 40]]))
        for each in (image, image[:, ::-1])
    )
    channels, samples = patching.mirror
    assert own[channels][..., samples] == pytest.approx(flipped, abs=0.02)


@pytest.mark.parametrize("phase", [False, True])
def test_a_jet_is_most_like_itself(phase):
    found = jets(np.random.default_rng(0).random((30, 30)))
    alike = bunch_similarity(found, found[12, 17][None], phase=phase)
    assert alike.max() == alike[12, 17] == pytest.approx(1, abs=1e-5)


def test_learned_kernels_find_a_dent():
    random = np.random.default_rng(0)

    def dented():
        return -4 * np.exp(-(X**2 + Y**2) / 30) + random.normal(0, 0.03, X.shape)

    cascade = learn_cascade(np.array([window(dented(), np.array([40, 40]), 6) for _ in range(12)]))
    response = responses(window(dented(), np.array([43, 38]), 6), cascade)
    assert fine_shifts(response[None], soft=False).tolist() == [[-3, 2]]
