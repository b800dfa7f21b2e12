"""Matching other people's names for landmarks to a template's."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from facegui.core.template import Template

# The order of an alias's words does not matter, and neither does their case.
_MIDLINE = {
    "g": "glabella, gl, glab",
    "n": "nasion, na, nas, sellion, se, nasal root, nose root, nose bridge",
    "prn": "pronasale, pn, prnas, nose tip, nasal tip, nosetip",
    "sn": "subnasale, subnasal, nose base",
    "ls": "labiale superius, labrale superius, labiale superior, labrale superior, ul, upper lip,"
    " upper lip outer middle",
    "sto": "stomion, st, stom, stm",
    "li": "labiale inferius, labrale inferius, labiale inferior, labrale inferior, lower lip,"
    " lower lip outer middle",
    "sl": "sublabiale, supramentale, sm, labiomental sulcus, mentolabial sulcus",
    "pg": "pogonion, pog, chin, chin tip, chin middle",
    "gn": "gnathion, menton, me, chin bottom",
    "tr": "trichion",  # in no template, but it must not be read as the right tragion
}
_PAIRED = {
    "ex": "exocanthion, ectocanthion, exo, outer eye corner, eye outer, outer canthus,"
    " lateral canthus",
    "en": "endocanthion, entocanthion, endo, inner eye corner, eye inner, inner canthus,"
    " medial canthus",
    "ps": "palpebrale superius, palpebrale superior, upper eyelid, upper lid",
    "pi": "palpebrale inferius, palpebrale inferior, lower eyelid, lower lid",
    "al": "alare, ala, nose peak, nose wing",
    "ac": "alar curvature, alar curvature point, alar crest, alare curvature",
    "sbal": "subalare, sba, sa",
    "cph": "crista philtri, christa philtri, crista philtre, cp, chp",
    "ch": "cheilion, chelion, mouth corner, lip corner, commissure, labial commissure",
    "t": "tragion, tra, trg, tragus",
    "go": "gonion, gon, jaw angle",
}
_SIDES = dict.fromkeys(["r", "right", "rt", "rgt", "dx"], "r")
_SIDES |= dict.fromkeys(["l", "left", "lt", "lft", "sin"], "l")
_FILLERS = {"of", "the", "soft", "tissue"}
# Those of the 68 that are anatomical points. Its 28 is not nasion, and its 9 is not pogonion.
_IBUG68 = {
    "31": "prn", "34": "sn", "37": "ex_r", "40": "en_r", "43": "en_l", "46": "ex_l",
    "49": "ch_r", "52": "ls", "55": "ch_l", "58": "li",
}  # fmt: skip
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def match_names(names: Sequence[str], template: Template) -> dict[int, str]:
    """The template's name for each index of `names` that has one only. Closer spellings win."""
    defined = template.landmarks
    spelt = [_words(name) for name in names]
    rounds: list[tuple[Sequence[Hashable], Sequence[Hashable]]] = [
        (names, template.names),
        ([name.casefold() for name in names], [name.casefold() for name in template.names]),
        (spelt, [_words(each.name) for each in defined]),
        (spelt, [_words(each.title) for each in defined]),
        (list(map(meaning, names)), [meaning_in(template, each.name) for each in defined]),
    ]
    matched: dict[int, int] = {}
    for theirs, ours in rounds:
        taken = set(matched.values())
        matched |= sole_matches(
            ((index, key) for index, key in enumerate(theirs) if index not in matched),
            ((index, key) for index, key in enumerate(ours) if index not in taken),
        )
    return {theirs: defined[ours].name for theirs, ours in sorted(matched.items())}


def sole_matches(
    theirs: Iterable[tuple[int, Hashable]], ours: Iterable[tuple[int, Hashable]]
) -> dict[int, int]:
    """Pairs of indices whose key, which is not empty, belongs to no other index on either side."""
    holders: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, keyed in enumerate((theirs, ours)):
        for index, key in keyed:
            holders[key][side].append(index)
    return {a[0]: b[0] for key, (a, b) in holders.items() if key and len(a) == len(b) == 1}


def meaning_in(template: Template, name: str) -> str:
    if template.name == "ibug68":
        return _IBUG68.get(name, "")
    return meaning(template[name].title) or meaning(name)


@lru_cache(maxsize=4096)
def meaning(name: str) -> str:
    """The standard short name, such as `ex_r` for `Exocanthion right`, or "" if there is none."""
    name = re.sub(r"^\d+[\W_]+", "", name)  # a running number, as in "03_prn"
    words = _words(name)
    joined = "".join(re.findall(r"[^\W_]", name.casefold()))
    if len(sides := [word for word in words if word in ("r", "l")]) == 1:
        stem = tuple(word for word in words if word != sides[0])
        if stem in _PAIRED_MEANINGS:
            return f"{_PAIRED_MEANINGS[stem]}_{sides[0]}"
    if midline := _MIDLINE_MEANINGS.get(words) or _MIDLINE_MEANINGS.get((joined,)):
        return midline
    for spelling, side in _SIDES.items():  # run together, as in "EXR" or "lefttragion"
        for rest in (joined.removesuffix(spelling), joined.removeprefix(spelling)):
            if rest != joined and (rest,) in _PAIRED_MEANINGS:
                return f"{_PAIRED_MEANINGS[rest,]}_{side}"
    return ""


def _words(name: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W\d_]+|\d+", _CAMEL_HUMP.sub(" ", name).casefold())
    kept = [_SIDES.get(word, word) for word in words if word not in _FILLERS]
    # Numbers keep their order: C001-002 is not C002-001.
    return tuple(sorted(kept, key=lambda word: "" if word.isdigit() else word))


def _index(aliases: dict[str, str]) -> dict[tuple[str, ...], str]:
    return {
        key: name
        for name, others in aliases.items()
        for alias in (name, *others.split(","))
        for key in (_words(alias), (alias.replace(" ", ""),))
    }


_MIDLINE_MEANINGS, _PAIRED_MEANINGS = _index(_MIDLINE), _index(_PAIRED)
