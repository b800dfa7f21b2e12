"""What holds for every scan format, on files that VTK and trimesh write."""

import gzip
import hashlib

import numpy as np
import pytest
import pyvista
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from vtkmodules.vtkIOLegacy import vtkPolyDataWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

from facegui.core.errors import FileError
from facegui.formats import limits, packed
from facegui.formats.scans import SCAN_SUFFIXES, read_scan


def polydata(scan):
    mesh = pyvista.PolyData.from_regular_faces(scan.vertices, scan.triangles)
    mesh["RGB"] = scan.colours
    return mesh


def by_vtk(**options):
    return lambda scan, path: polydata(scan).save(path, **options)


def by_writer(kind, **settings):
    return lambda scan, path: kind(
        file_name=str(path), input_data=polydata(scan), **settings
    ).Write()


def by_trimesh(**options):
    return lambda scan, path: trimesh.Trimesh(
        scan.vertices, scan.triangles, vertex_colors=scan.colours, process=False
    ).export(path, **options)


WRITERS = {
    "vtk-binary.ply": by_vtk(texture="RGB"),
    "vtk-text.ply": by_vtk(texture="RGB", binary=False),
    "trimesh-binary.ply": by_trimesh(),
    "trimesh-text.ply": by_trimesh(encoding="ascii"),
    "vtk-binary.stl": by_vtk(),
    "vtk-text.stl": by_vtk(binary=False),
    "trimesh-binary.stl": by_trimesh(),
    "trimesh-text.stl": by_trimesh(file_type="stl_ascii"),
    "binary.vtk": by_vtk(),
    "text.vtk": by_vtk(binary=False),
    "old-text.vtk": by_writer(vtkPolyDataWriter, file_version=42),
    "old-binary.vtk": by_writer(vtkPolyDataWriter, file_version=42, file_type=2),
    "grid.vtk": lambda scan, path: polydata(scan).cast_to_unstructured_grid().save(path),
    "binary.vtp": by_vtk(),
    "text.vtp": by_vtk(binary=False),
    "raw.vtp": by_writer(vtkXMLPolyDataWriter, encode_appended_data=False),
    "appended.vtp": by_writer(vtkXMLPolyDataWriter, header_type=64, byte_order=0, block_size=64),
    "trimesh.glb": by_trimesh(),
    "trimesh.obj": by_trimesh(),
    "vtk.obj": by_vtk(),
}


@pytest.fixture(scope="module")
def samples(patch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    for name, write in WRITERS.items():
        write(patch, folder / name)
    return {name: (folder / name).read_bytes() for name in WRITERS}


@pytest.mark.parametrize("name", WRITERS)
def test_reads_what_other_libraries_write(name, samples, patch, opened):
    scan = opened(f"顔 é {name.upper()}", samples[name])
    np.testing.assert_array_equal(scan.vertices[scan.triangles], patch.vertices[patch.triangles])
    assert len(scan.vertices) == len(patch.vertices)
    assert scan.sha256 == hashlib.sha256(samples[name]).hexdigest()
    assert scan.warnings == ()
    if not name.endswith(".stl"):
        np.testing.assert_array_equal(scan.vertices, patch.vertices)
    if not name.endswith((".stl", "vtk.obj")):
        np.testing.assert_array_equal(scan.colours, patch.colours)


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith(".obj")])
def test_a_cut_file_is_reported_or_has_its_whole_mesh(name, samples, patch, opened):
    content, partial = samples[name], []
    step = 1 if name.endswith(".ply") else 7
    for size in [*range(0, len(content), step), *range(len(content) - 20, len(content))]:
        try:
            scan = opened(name, content[:size])
        except FileError as error:
            assert error.path.name == name
            assert error.cause
            continue
        corners = scan.vertices[scan.triangles]
        if not np.array_equal(corners, patch.vertices[patch.triangles]) and not scan.warnings:
            partial.append(content[max(size - 20, 0) : size])
    assert partial == []


@pytest.mark.parametrize("name", WRITERS)
@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255))
def test_a_damaged_byte_gives_an_error_or_a_sound_mesh(name, samples, opened, place, byte):
    content = bytearray(samples[name])
    content[int(place * len(content))] = byte
    try:
        scan = opened(name, content)
    except FileError as error:
        assert error.path.name == name
    else:
        assert scan.vertices[scan.triangles].shape == (len(scan.triangles), 3, 3)


@pytest.mark.parametrize("suffix", SCAN_SUFFIXES)
def test_empty_files_and_other_content_are_refused(suffix, refusal, picture):
    assert refusal(f"a{suffix}", b"") == "the file is empty"
    noise = np.random.default_rng(1).bytes(3000)
    for content in ("<html><body>Not found</body></html>\n", picture("a.png"), noise):
        assert refusal(f"a{suffix}", content)


def test_missing_files_folders_and_other_suffixes_are_refused(tmp_path, refusal):
    with pytest.raises(FileError, match=r"gone\.obj: no such file"):
        read_scan(tmp_path / "gone.obj")
    (tmp_path / "folder.obj").mkdir()
    with pytest.raises(FileError, match="folder or a device"):
        read_scan(tmp_path / "folder.obj")
    assert ".wrl" in refusal("a.docx", "text")


@pytest.mark.parametrize("name", WRITERS)
def test_a_mesh_past_the_limit_is_refused(name, samples, refusal, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TRIANGLES", 11)
    assert "past the limit" in refusal(name, samples[name])


def test_a_file_that_unpacks_past_the_limit_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(packed, "MOST_UNPACKED_BYTES", 1 << 20)
    assert "limit of 1 MB" in refusal("a.abs.gz", gzip.compress(bytes(2 << 20)))


@pytest.mark.parametrize(
    "name", ["vtk-binary.ply", "vtk-text.ply", "binary.vtk", "text.vtk", "text.vtp", "vtk.obj"]
)
def test_a_vertex_that_is_not_a_number_keeps_its_place(name, patch, tmp_path):
    vertices = patch.vertices.copy()
    vertices[3] = np.nan
    WRITERS[name](type(patch)(vertices, patch.triangles, patch.colours), tmp_path / name)
    np.testing.assert_array_equal(read_scan(tmp_path / name).vertices, vertices)


@pytest.mark.parametrize("name", ["a.ply", "a.vtk", "a.vtp", "a.obj", "a.glb", "a.xyz"])
def test_point_clouds_open(name, patch, tmp_path):
    if name.endswith((".obj", ".glb", ".xyz")):
        trimesh.PointCloud(patch.vertices, patch.colours).export(tmp_path / name)
    else:
        pyvista.PolyData(patch.vertices).save(tmp_path / name)
    scan = read_scan(tmp_path / name)
    assert scan.is_cloud
    np.testing.assert_array_equal(scan.vertices, patch.vertices)


@pytest.mark.parametrize(
    ("name", "is_textured"),
    [
        ("james/james.obj", True),
        ("lps/head_triangulated.obj", True),
        ("monk/DemoFace_10K.obj", False),
        ("fran/fran_cut.vtk", True),
        ("humface/humface.ply", False),
    ],
)
def test_real_scans_match_vtk(name, is_textured, shared_data):
    scan, mesh = read_scan(shared_data / "scans" / name), pyvista.read(shared_data / "scans" / name)
    expected = mesh.points[mesh.regular_faces]
    np.testing.assert_allclose(scan.vertices[scan.triangles], expected, rtol=1e-6, atol=1e-9)
    assert (scan.texture is not None) == is_textured
