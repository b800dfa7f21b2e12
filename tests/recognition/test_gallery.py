import os
from dataclasses import replace

import pytest

from facegui.core.errors import CancelledError
from facegui.core.units import Unit
from facegui.formats.landmark_json import encode_labels, labels_path, read_labels
from facegui.recognition.average_face import load_average
from facegui.recognition.gallery import Recipe, open_gallery
from facegui.recognition.gallery_cache import cache_path


@pytest.fixture
def registered(monkeypatch):
    names, real = [], Recipe.signature_of

    def noting(self, study, specimen):
        names.append(specimen)
        return real(self, study, specimen)

    monkeypatch.setattr(Recipe, "signature_of", noting)
    return names


def test_scans_of_different_units_are_matched_in_mm(people, gallery_folder):
    ranking = open_gallery(gallery_folder).match(people.face(2, 1, 25.4), count=2)
    best, second = ranking.matches
    assert (best.rank, best.scan, ranking.in_mm) == (1, "p2.ply", True)
    assert best.distance < 0.1 < second.distance
    assert (best.picture.dtype, best.picture.shape[2]) == ("uint8", 4)
    assert (best.picture != second.picture).any()


def test_an_unknown_scale_is_matched_by_shape_and_said(people, gallery_folder):
    ranking = open_gallery(gallery_folder).match(people.face(3, 1, None))
    assert (ranking.matches[0].scan, ranking.in_mm) == ("p3.ply", False)
    assert "not in mm" in ranking.note


def test_the_cache_is_private_and_never_stale(people, gallery_folder, registered, private_home):
    before = sorted(gallery_folder.iterdir())
    open_gallery(gallery_folder)
    assert sorted(gallery_folder.iterdir()) == before
    assert cache_path(gallery_folder).is_relative_to(private_home)
    assert os.name == "nt" or cache_path(gallery_folder).stat().st_mode & 0o077 == 0

    registered.clear()
    scan, labels = gallery_folder / "p1.ply", labels_path(gallery_folder / "p3.ply")
    status = scan.stat()
    os.utime(people.write(scan, 9), ns=(status.st_atime_ns, status.st_mtime_ns))
    labels.write_bytes(encode_labels(replace(read_labels(labels), unit=Unit(11.0, "user"))))
    assert open_gallery(gallery_folder).match(people.face(9, 1)).matches[0].scan == "p1.ply"
    assert registered == ["p1.ply", "p3.ply"]

    registered.clear()
    other = replace(load_average(), depth=load_average().depth + 1)
    open_gallery(gallery_folder, recipe=Recipe(other))
    cache_path(gallery_folder).write_bytes(b"damaged")
    open_gallery(gallery_folder, recipe=Recipe(other))
    assert len(registered) == 8


def test_work_before_a_cancel_is_kept(gallery_folder, registered):
    def cancel(activity, fraction):
        if fraction >= 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        open_gallery(gallery_folder, cancel)
    registered.clear()
    open_gallery(gallery_folder)
    assert registered == ["p3.ply", "p4.ply"]
