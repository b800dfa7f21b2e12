import numpy as np
import pytest

from facegui.core.landmarks import Proposal
from facegui.core.layers import Candidates, Ranked
from facegui.evaluation.causes import Cause, causes_of_misses, is_hard_failure
from facegui.geometry.procrustes import turn
from facegui.methods.pipeline import Detection, StageReport

NEAR, FAR = [1.0, 0, 0], [30.0, 0, 0]


@pytest.mark.parametrize(
    ("positions", "inliers", "result", "cause"),
    [
        ([FAR], [True], FAR, Cause.NO_CANDIDATE),
        ([], [], None, Cause.NO_CANDIDATE),
        ([FAR, NEAR], [True, False], FAR, Cause.NOT_CHOSEN),
        ([FAR, NEAR], [False, True], FAR, Cause.MOVED_OFF),
        ([NEAR, FAR], None, FAR, Cause.MOVED_OFF),
        ([NEAR], None, None, Cause.NOT_CHOSEN),
        ([FAR], [True], NEAR, None),
    ],
)
def test_a_miss_is_put_down_to_its_stage(positions, inliers, result, cause):
    chosen = None if inliers is None else np.array(inliers, bool)
    layer = Candidates(
        "c", lambda: Ranked(np.array(positions), np.ones(len(positions)), chosen), "a"
    )
    proposals = {"a": Proposal(tuple(result))} if result else {}
    detection = Detection(proposals, stages=(StageReport("fit", {}, [layer]),))
    causes = causes_of_misses(detection, {"a": np.zeros(3), "b": np.zeros(3)}, 5.0)
    assert (causes.get("a"), causes["b"]) == (cause, Cause.UNTOLD)


def test_hard_failures_are_turned_or_shifted_far(truth):
    points = 10 * np.array(list(truth.values()))
    points -= points.mean(axis=0)
    assert not is_hard_failure(points @ turn(19).T + [0, 29, 0], points)
    assert is_hard_failure(points @ turn(roll=21).T, points)
    assert is_hard_failure(points + np.array([0, 31, 0]), points)
    assert not is_hard_failure(points[:3] + np.eye(3), points[:3])  # in a line
