"""Rebuilding the shipped model of Clement's method from simulated scans."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from facegui.core.progress import Progress, silent
from facegui.methods.auto.model import load_model as load_auto
from facegui.methods.clement.training import train
from facegui.methods.examples import Examples
from facegui.simulation.conditions import PLAIN
from facegui.simulation.studies import Simulator

_SEED, _SCANS = 400, 520


def examples_from(simulators: list[Simulator], count: int) -> Examples:
    """The simulators take turns."""
    loaders = [partial(simulators[i % len(simulators)].scan, i) for i in range(count)]
    return Examples(loaders, simulators[0].template, True, load_auto().mean, jobs=1)


def rebuild(head_models: Path, out: Path, progress: Progress = silent) -> None:
    """Half are frontal range scans of adults, like the thesis's, and half any everyday scan."""
    kinds = (replace(PLAIN, model="ict", scanner="single", yaw=0), PLAIN)
    simulators = [Simulator(head_models, _SEED, conditions=each) for each in kinds]
    train(examples_from(simulators, _SCANS), progress)[0].save(out)
