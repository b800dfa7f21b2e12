"""A simulated person: a head with an expression, hair, and whatever else is in the picture."""

from dataclasses import dataclass

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import unit_vectors
from facegui.geometry.surface import vertex_normals
from facegui.simulation import clutter
from facegui.simulation.anatomy import shifts_to_extremes
from facegui.simulation.conditions import Conditions, either, one_of
from facegui.simulation.hair import Hair
from facegui.simulation.head_models import HeadModel, landmark_vertices
from facegui.simulation.shapes import joined, waves

_SHARES = {"ict": 0.75, "makehuman": 0.25}
_COVERS = {"none": 0.94, "hand": 0.03, "glasses": 0.03}
_ADULT_EYE_SPAN, _ADULT_EYE_TO_CHIN = 92.8, 101.6
_SKULL_CENTRE = np.array([0.0, 5.0, -80.0])
# Name: (how often, the greatest weight of each target that starts with these words).
_EXPRESSIONS: dict[str, tuple[float, dict[str, float]]] = {
    "neutral": (0.56, {}),
    "smile": (0.17, {"mouthSmile": 1, "cheekSquint": 0.6, "mouthUpperUp": 0.5, "jawOpen": 0.15}),
    "open": (0.07, {"jawOpen": 0.9, "browInnerUp": 0.8, "browOuterUp": 0.8, "eyeWide": 0.7}),
    "frown": (0.06, {"browDown": 1, "mouthFrown": 0.9, "noseSneer": 0.6, "eyeSquint": 0.7}),
    "pucker": (0.03, {"mouthPucker": 0.9, "mouthFunnel": 0.4}),
    "other": (0.11, {}),
}


@dataclass(frozen=True, eq=False)
class Person:
    """In mm, upright, with the origin between the outer eye corners."""

    points: Array
    triangles: Array
    skin: Array  # the head model's vertices, without hair
    eyeballs: Array  # for each of those
    landmarks: dict[str, Array]
    size: float  # 1 for an average adult
    hair: Hair
    groups: dict[str, str]


def draw_person(
    heads: dict[str, HeadModel],
    who: np.random.Generator,
    today: np.random.Generator,
    conditions: Conditions,
) -> Person:
    """`who` decides the person, and `today` what differs between two scans of them."""
    model = heads[either(conditions.model, one_of({name: _SHARES[name] for name in heads}, who))]
    mood, expression = _expression(model, today, conditions)
    points, movement, groups = model.draw(who, expression, conditions.age)
    vertices = landmark_vertices(model.name)
    origin = (points[vertices["ex_r"]] + points[vertices["ex_l"]]) / 2
    span = np.linalg.norm(points[vertices["ex_r"]] - origin) * 2 / _ADULT_EYE_SPAN
    length = np.linalg.norm(points[vertices["pg"]] - origin) / _ADULT_EYE_TO_CHIN
    size = float(0.7 * span + 0.3 * length)
    points = ((points + movement - origin) / size).astype(np.float64)

    # Scanners misjudge the wet, clear surface of the eye.
    points[model.eyeballs, 2] += np.clip(today.normal(-0.3, 0.8), -2.5, 0.8)
    points = _with_own_features(points, who)
    if has_cleft := either(conditions.cleft, who.random() < 0.025):
        points = _with_cleft(points, points[vertices["ls"]], who)
    shifts = shifts_to_extremes(points, model.triangles, vertices, model.upright)
    bare = {name: points[vertex] for name, vertex in vertices.items()}
    is_adult = groups["age"] in ("adult", "old")
    hair = Hair.draw(
        who, bare, is_adult, either(conditions.beard, is_adult and who.random() < 0.12)
    )
    skin, points = size * points, _with_hair(points, model.triangles, hair, who)
    landmarks = {
        name: size * (points[vertex] + shifts.get(name, 0)) for name, vertex in vertices.items()
    }

    parts = [(points, model.triangles)]
    if today.random() < 0.4 or conditions.body:
        parts.append(clutter.shoulders(today))
    parts += clutter.body(today) if conditions.body else []
    cover = either(conditions.cover, one_of(_COVERS, today))
    parts += clutter.hand(today) if cover == "hand" else []
    parts += clutter.glasses(today) if cover == "glasses" else []
    points, triangles = joined(parts)
    groups |= {"model": model.name, "expression": mood, "cover": cover}
    groups |= {"beard": "yes" if hair.beard else "no", "cleft": "yes" if has_cleft else "no"}
    return Person(size * points, triangles, skin, model.eyeballs, landmarks, size, hair, groups)


def _expression(
    model: HeadModel, random: np.random.Generator, conditions: Conditions
) -> tuple[str, Array]:
    shares = {mood: share for mood, (share, _) in _EXPRESSIONS.items()}
    mood = either(conditions.expression, one_of(shares, random))
    strength = either(conditions.strength, random.uniform(0.3, 1))
    wanted = {
        words: most * strength * random.uniform(0.5, 1)
        for words, most in _EXPRESSIONS[mood][1].items()
    }
    wanted["eyeBlink"] = (
        random.uniform(0.9, 1) if random.random() < 0.22 else random.uniform(0, 0.2)
    )
    if "jawOpen" not in wanted and random.random() < 0.6:  # most people rest with sealed lips
        wanted |= {"mouthShrugLower": random.uniform(0, 0.2), "mouthPress": random.uniform(0, 0.3)}
    names = np.array(model.expression_names)
    weights = sum(weight * np.char.startswith(names, words) for words, weight in wanted.items())
    extra = np.zeros(len(names))
    allowed = np.flatnonzero(~np.isin(names, ["mouthClose", "tongueOut"]))
    extra[random.choice(allowed, 4)] = random.uniform(
        0, 0.9 * strength if mood == "other" else 0.12, 4
    )
    return mood, np.minimum(weights + extra, 1)


def _with_hair(points: Array, triangles: Array, hair: Hair, random: np.random.Generator) -> Array:
    outward = unit_vectors(points - _SKULL_CENTRE)
    locks = hair.thickness * hair.on_scalp(points) * (1 + 0.25 * waves(points, 60, random))
    whiskers = hair.on_face(points) * (1 + 0.2 * waves(points, 25, random))
    # Folds and pouches, which neither head model has.
    skin = random.uniform(0, 0.6) ** 2 * waves(points, random.uniform(12, 30), random)
    skin = skin[:, None] * vertex_normals(points, triangles)
    return points + (locks + whiskers)[:, None] * outward + skin


def _with_own_features(points: Array, random: np.random.Generator) -> Array:
    """Real people, and patients above all, differ more than either model allows."""
    strength = random.uniform(0, 1) * (2 if random.random() < 0.1 else 1)
    warp = 1.6 * np.column_stack([waves(points, 260, random, 6) for _ in range(3)])
    # Finer changes go in depth only: skin that slid sideways would move labels but show nothing.
    warp[:, 2] += 0.7 * waves(points, 70, random, 6)
    return (points + strength * warp) * random.normal(1, 0.02, 3)


def _with_cleft(points: Array, lip: Array, random: np.random.Generator) -> Array:
    """A notch in the upper lip, a flattened nostril above it, and a lopsided lower face."""
    side = random.choice([-1, 1])
    for place, radii, move in (
        ([7, -2, -3], [random.uniform(2.5, 5), 12, 14], [0, 4, -7]),
        ([13, 22, -2], [11, 11, 16], [3, -2, -5]),
        ([0, -40, -10], [80, 45, 80], [6, 0, 0]),
    ):
        away = (points - lip - np.multiply(place, [side, 1, 1])) / radii
        pull = random.uniform(0.5, 1.2) * np.exp(-(away**2).sum(axis=1))
        points = points + pull[:, None] * move * [side, 1, 1]
    return points
