"""The shipped model of the `auto` method, from simulated scans alone."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from facegui.core.errors import FileError
from facegui.core.progress import Progress, portion, silent
from facegui.methods.auto.training import train
from facegui.methods.examples import Examples
from facegui.simulation.atlas import build_atlas, with_calibrated_atlas
from facegui.simulation.conditions import PLAIN, Conditions
from facegui.simulation.head_models import landmark_vertices, load_head_models
from facegui.simulation.studies import Simulator

SCANS = 16_000
_ATLAS_PEOPLE, _ATLAS_TRIALS = 1500, 100


def rebuild(head_models: Path, out: Path, progress: Progress = silent, scans: int = SCANS) -> None:
    heads = load_head_models(head_models)
    if "ict" not in heads:
        raise FileError(head_models, "it holds no ict.npz")
    simulator = Simulator(head_models, 1, conditions=Conditions(colour=False))
    template = simulator.template
    upright = heads["ict"].upright[[landmark_vertices("ict")[name] for name in template.names]]
    examples = Examples(
        [partial(simulator.scan, index) for index in range(scans)],
        template,
        use_occluded=True,  # a simulated point is true even where the scan has a hole
        upright=(upright - upright.mean(axis=0)).astype(np.float64),
    )
    model, _ = train(examples, portion(progress, 0, 0.95))
    progress("Building the atlas", 0.95)
    unhidden = Simulator(head_models, 2, conditions=replace(PLAIN, cleft=None))
    atlas = build_atlas(model, unhidden, min(_ATLAS_PEOPLE, scans))
    trials = min(_ATLAS_TRIALS, scans)
    with_calibrated_atlas(model, atlas, replace(simulator, seed=3), trials).save(out)
