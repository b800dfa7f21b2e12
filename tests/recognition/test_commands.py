import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from facegui.cli.average import average
from facegui.cli.match import match
from facegui.cli.register import register
from facegui.formats.ply import encode_ply
from facegui.formats.scans import read_scan
from facegui.geometry.range_image import Grid, mesh_of
from facegui.recognition.average_face import load_average
from facegui.recognition.gallery_cache import cache_path
from facegui.study.study import Study


def run(command, *arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)


def rows(result):
    return list(csv.reader(result.stdout.splitlines()))


def test_match_ranks_the_good_scans_and_names_the_bad(people, gallery_folder, tmp_path):
    (gallery_folder / "broken.ply").write_text("ply\nnonsense")
    wall = mesh_of(np.zeros((9, 9)), Grid(0, 0, 20, 9, 9), 1)
    (gallery_folder / "wall.ply").write_bytes(encode_ply(*wall, "no face"))
    people.write(gallery_folder / "=1,2.ply", 5)
    probe = people.write(tmp_path / "probe.ply", 5, 1, labelled=False)
    result = run(match, probe, "--gallery", gallery_folder, "--forget")
    assert rows(result)[0] == ["rank", "scan", "distance"]
    assert rows(result)[1][:2] == ["1", "'=1,2.ply"]
    assert (len(rows(result)), result.exit_code) == (6, 1)
    assert "broken.ply" in result.stderr
    assert "wall.ply: no face was found" in result.stderr
    assert not cache_path(gallery_folder).exists()


def test_a_folder_of_probes_is_scored_from_a_table(people, gallery_folder, tmp_path):
    for who in (1, 2, 3):
        people.write(tmp_path / "probes" / f"p{who}.ply", who, 1)
    (tmp_path / "probes" / "p4.ply").write_text("broken, and so a miss")
    lines = [f"{side}/p{who};{who}" for side in ("gallery", "probes") for who in (1, 2, 3, 4)]
    table = tmp_path / "who.csv"
    table.write_text("\n".join(["Scan;Subject", *lines]))
    result = run(match, tmp_path / "probes", "--gallery", gallery_folder, "--table", table)
    figures = dict(rows(result))
    assert (figures["probes"], figures["rank-1"], figures["rank-4"]) == ("4", "0.7500", "0.7500")
    assert result.exit_code == 1


def test_a_study_is_scored_against_itself_without_self_matches(people, gallery_folder):
    people.write(gallery_folder / "p5.ply", 1, 1)
    scans = {f"p{i}.ply": {"subject": subject} for i, subject in enumerate("abcda", 1)}
    Study.open(gallery_folder).change(lambda settings: replace(settings, scans=scans))
    figures = dict(rows(run(match, gallery_folder, "--gallery", gallery_folder)))
    assert (figures["probes"], figures["rank-1"]) == ("2", "1.0000")
    assert figures["equal-error-rate"] == "0.0000"


def test_register_writes_meshes_that_their_transforms_explain(gallery_folder, tmp_path):
    assert run(register, gallery_folder, "--out", tmp_path / "out").exit_code == 0
    record = json.loads((tmp_path / "out" / "p2.ply.transform.json").read_text())
    matrix, aligned = np.array(record["matrix"]), read_scan(tmp_path / "out" / "p2.ply.ply")
    moved = read_scan(gallery_folder / "p2.ply").vertices @ matrix[:3, :3].T + matrix[:3, 3]
    assert moved == pytest.approx(aligned.vertices, abs=1e-3)
    assert (record["unit"], np.cbrt(np.linalg.det(matrix))) == ("mm", pytest.approx(1000))
    assert np.median(np.linalg.norm(moved - load_average().vertices, axis=1)) < 5


@pytest.mark.parametrize("method", ["icp", "tps"])
def test_dense_meshes_share_the_averages_triangles(gallery_folder, tmp_path, method):
    run(register, gallery_folder, "--out", tmp_path / "out", "--dense", "--method", method)
    meshes = [read_scan(path) for path in (tmp_path / "out").glob("*.ply")]
    assert [(mesh.triangles == load_average().triangles).all() for mesh in meshes] == [True] * 4


def test_register_replaces_no_scan(people, gallery_folder, tmp_path):
    assert run(register, gallery_folder, "--out", gallery_folder / "out").exit_code == 2
    theirs = people.write(tmp_path / "out" / "p1.ply.ply", 7)
    content = theirs.read_bytes()
    assert run(register, gallery_folder, "--out", tmp_path / "out").exit_code == 1
    assert theirs.read_bytes() == content


def test_averages_by_group_can_be_registered_to(people, gallery_folder, tmp_path):
    table, out = tmp_path / "groups.csv", tmp_path / "out"
    people.write(gallery_folder / "later" / "p3.ply", 3, 1)
    table.write_text("scan,Site\np1,../York\np2,../York\np3,Leeds\nlater/p3,Leeds\n")
    result = run(average, gallery_folder, "--out", out, "--by", "site", "--table", table)
    assert "p4.ply: it is left out" in result.stderr
    assert [load_average(out / f"{name}.npz").count for name in ("york", "leeds")] == [2, 2]
    probe = people.write(tmp_path / "probe.ply", 4, 1)
    ranked = run(match, probe, "--gallery", gallery_folder, "--average", out / "york.npz")
    assert rows(ranked)[1][1] == "p4.ply"


def test_clusters_list_their_members(people, tmp_path):
    for who, widen in enumerate((0.8, 1.25, 0.8), 1):
        people.write(tmp_path / "scans" / f"{who}.ply", who, widen=widen)
    assert run(average, tmp_path / "scans", "--clusters", 2).exit_code == 0
    listed = csv.DictReader((tmp_path / "scans-averages" / "members.csv").read_text().splitlines())
    groups = {row["scan"]: row["group"] for row in listed}
    assert groups == {"1.ply": "cluster-1", "3.ply": "cluster-1", "2.ply": "cluster-2"}
