"""Rebuilding the shipped model of the `salah` method from simulated scans."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from facegui.core.progress import Progress, silent
from facegui.core.template import Template
from facegui.formats.templates import load_template
from facegui.methods.auto.model import load_model as load_auto
from facegui.methods.examples import Examples
from facegui.methods.salah.training import train
from facegui.simulation.conditions import Conditions
from facegui.simulation.studies import Simulator

SEVEN = ("ex_r", "en_r", "en_l", "ex_l", "prn", "ch_r", "ch_l")
_SEED, _SCANS = 70, 660


def rebuild(head_models: Path, out: Path, progress: Progress = silent) -> None:
    model, _ = train(simulated_examples(head_models, _SCANS), progress)
    # Its points are saved as part of face14, so that they meet other methods' and people's.
    replace(model, template=load_template("face14")).save(out)


def simulated_examples(head_models: Path, count: int) -> Examples:
    """Uncovered faces under frontal light, with Salah's seven landmarks."""
    face14 = load_template("face14")
    pairs = tuple(pair for pair in face14.pairs if pair[0] in SEVEN)
    seven = Template("salah7", tuple(face14[name] for name in SEVEN), pairs)
    simulator = Simulator(head_models, _SEED, seven, Conditions(cover="none", half=False))
    loaders = [partial(simulator.scan, index) for index in range(count)]
    upright = np.array([load_auto().places[name] for name in SEVEN])
    return Examples(loaders, seven, upright=upright, jobs=1)
