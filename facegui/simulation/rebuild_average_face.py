"""Rebuilding the shipped generic average face from simulated adults."""

from dataclasses import replace
from pathlib import Path

from facegui.core.progress import Progress, portion, silent
from facegui.geometry.surface import Surface
from facegui.methods.examples import shape_of
from facegui.recognition.averaging import Member, build_average
from facegui.recognition.faces import LocatedFace
from facegui.simulation.conditions import PLAIN
from facegui.simulation.studies import Simulator

_SEED, _PEOPLE = 700, 150
_CONDITIONS = replace(
    PLAIN, age=2, expression="neutral", scanner="fused", pitch_mm=1.5, triangle_mm=0, noise_mm=0
)


def rebuild(head_models: Path, out: Path, progress: Progress = silent) -> None:
    """Each person counts twice, once as their mirror image, so that the average is symmetric."""
    simulator = Simulator(head_models, _SEED, conditions=_CONDITIONS)
    members = []
    for index in range(_PEOPLE):
        progress("Simulating", 0.8 * index / _PEOPLE)
        scan, labels = simulator.scan(index)
        shape = shape_of(labels, simulator.template, use_occluded=True)
        members += _both_ways(LocatedFace(scan, Surface.of(scan), shape, 1.0))
    build_average(members, progress=portion(progress, 0.8, 1)).save(out)


def _both_ways(face: LocatedFace) -> list[Member]:
    mirror = face.mirrored()
    return [
        Member(face.landmarks, face.size, lambda: replace(face)),  # a copy keeps no cropped mesh
        Member(mirror.landmarks, mirror.size, face.mirrored),
    ]
