"""Times Open3D's ICP on one core. Run by `benchmarks.recognition` with Open3D's own Python."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

_ITERATIONS = (1, 2, 3, 4, 6, 10, 30)  # 30 is Open3D's default


def main(problems: Path, answers: Path) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    import open3d

    library, vectors = open3d.pipelines.registration, open3d.utility.Vector3dVector
    estimators = {
        "point to plane": library.TransformationEstimationPointToPlane(),
        "point to point": library.TransformationEstimationPointToPoint(),
    }
    runs = []
    for path in sorted(problems.glob("*.npz")):
        problem = dict(np.load(path))
        source = open3d.geometry.PointCloud(vectors(problem["source"]))
        target = open3d.geometry.PointCloud(vectors(problem["target"]))
        target.normals, reach = vectors(problem["normals"]), float(problem["reach"])
        for name, estimator in estimators.items():
            for most in _ITERATIONS:
                limit, started = (
                    library.ICPConvergenceCriteria(max_iteration=most),
                    time.process_time(),
                )
                fit = library.registration_icp(source, target, reach, np.eye(4), estimator, limit)
                seconds = time.process_time() - started
                runs.append([name, most, int(path.stem), seconds, fit.transformation.tolist()])
    answers.write_text(json.dumps(runs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
