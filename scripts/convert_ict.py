"""Turn a checkout of ICT-FaceKit into the ict.npz that the simulator reads.

Usage: python scripts/convert_ict.py ICT_FACEKIT_CHECKOUT HEAD_MODELS
"""

import json
import sys
from pathlib import Path

import numpy as np

from facegui.formats.scans import read_scan

_MM_PER_UNIT = 10
# How many vertices each part has, in the files' order. Lashes and tear lines come after them.
_PARTS = {
    "face": 9409, "head_neck": 1839, "mouth_socket": 2046, "eye_socket_l": 384,
    "eye_socket_r": 384, "gums_tongue": 2977, "teeth": 4412, "eyeball_l": 1570, "eyeball_r": 1570,
}  # fmt: skip


def main(checkout: Path, head_models: Path) -> None:
    folder, count = checkout / "FaceXModel", sum(_PARTS.values())
    neutral = read_scan(folder / "generic_neutral_mesh.obj")

    def offsets(paths: list[Path]) -> np.ndarray:
        moves = [read_scan(path).vertices[:count] - neutral.vertices[:count] for path in paths]
        return (_MM_PER_UNIT * np.array(moves)).astype(np.float16)

    expressions = json.loads((folder / "vertex_indices.json").read_bytes())["expressions"]
    head_models.mkdir(parents=True, exist_ok=True)
    np.savez(
        head_models / "ict.npz",
        mean=(_MM_PER_UNIT * neutral.vertices[:count]).astype(np.float32),
        triangles=neutral.triangles[neutral.triangles.max(axis=1) < count],
        identity=offsets(sorted(folder.glob("identity*.obj"))),
        expression=offsets([folder / f"{name}.obj" for name in expressions]),
        expression_names=np.array(expressions),
        part=np.repeat(np.arange(len(_PARTS)), list(_PARTS.values())),
        part_names=np.array(list(_PARTS)),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
