import pytest

from facegui.core.template import Definition, Template
from facegui.formats.templates import load_template
from facegui.study.name_matching import match_names, meaning

CLINICAL = {
    "g": "Glabella", "n": "N'", "prn": "pn", "sn": "SUBNASALE", "ls": "Labrale superius",
    "sto": "Stomion", "li": "labiale_inferius", "sl": "Sublabiale", "pg": "Soft tissue Pog'",
    "gn": "Menton", "ex_r": "exR", "en_r": "Right endocanthion", "en_l": "ENL",
    "ex_l": "Outer left eye corner", "ps_r": "Palpebrale superius (R)", "ps_l": "ps-l",
    "pi_r": "RPi", "pi_l": "leftLowerEyelid", "al_r": "Alare right", "al_l": "alL",
    "ac_r": "alar curvature rt", "ac_l": "L.ac", "sbal_r": "Subalare_R", "sbal_l": "sball",
    "cph_r": "Crista philtri right", "cph_l": "26_cphL", "ch_r": "Right mouth corner",
    "ch_l": "Cheilion L", "t_r": "tR", "t_l": "lefttragion", "go_r": "GoR", "go_l": "gonion_lft",
}  # fmt: skip


def template(*definitions):
    return Template("own", tuple(Definition(*each) for each in definitions))


def test_every_clinical_point_has_aliases():
    clinical = load_template("clinical32")
    assert match_names(list(CLINICAL.values()), clinical) == dict(enumerate(CLINICAL))


@pytest.mark.parametrize(
    "name", ["tr", "Tr", "ex", "al", "S", "F_1-1", "Nose saddle left", "12", ""]
)
def test_names_that_only_look_like_a_known_point(name):
    assert meaning(name) not in CLINICAL


def test_the_closest_spelling_wins_and_a_tie_is_no_match():
    face = load_template()
    assert match_names(["Sellion", "n", "Nose tip", "pn"], face) == {1: "n", 2: "prn"}
    assert match_names(["pn", "Pronasale", "sn", "sn"], face) == {}


def test_a_users_template_matches_by_name_and_title():
    own = template(("p1", "Ear lobe, left"), ("Tip", "Pronasale"), ("A",), ("a",))
    names = ["left ear lobe", "prn", "a", "A"]
    assert match_names(names, own) == {0: "p1", 1: "Tip", 2: "a", 3: "A"}


def test_ibug68_takes_only_its_anatomical_points():
    ibug = load_template("ibug68")
    assert match_names(["exR", "prn", "nasion", "pg"], ibug) == {0: "37", 1: "31"}
