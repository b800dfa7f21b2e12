import json

import pytest

from facegui.core.errors import FaceguiError, FileError
from facegui.formats.templates import built_in_templates, load_template

OWN = {
    "format": "facegui-template",
    "version": 1,
    "name": "ears",
    "landmarks": [{"name": "öra_h", "title": "Right ear"}, {"name": "öra_v"}],
    "pairs": [["öra_h", "öra_v"]],
}


def test_face14_is_the_default():
    assert (
        " ".join(load_template().names)
        == "ex_r en_r en_l ex_l n prn sn al_r al_l ch_r ch_l ls li pg"
    )


def test_built_in_templates_go_by_their_file_names():
    assert all(name == template.name for name, template in built_in_templates().items())


def test_a_users_template_loads(tmp_path):
    (tmp_path / "ears.json").write_text(json.dumps(OWN))
    template = load_template(tmp_path / "ears.json")
    assert template["öra_h"].title == "Right ear"
    assert template.mirror_order == [1, 0]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"landmarks": [], "pairs": []}, "no landmarks"),
        ({"landmarks": OWN["landmarks"] * 2}, "twice"),
        ({"pairs": [["öra_h", "nose"]]}, "does not define 'nose'"),
        ({"version": 9}, "newer"),
    ],
)
def test_faults_are_named(changes, cause, tmp_path):
    (tmp_path / "ears.json").write_text(json.dumps(OWN | changes))
    with pytest.raises(FileError, match=rf"ears\.json: .*{cause}"):
        load_template(tmp_path / "ears.json")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(FaceguiError, match="face14"):
        load_template("face15")
