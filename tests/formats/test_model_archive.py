import numpy as np
import pytest

from facegui.core.errors import FaceguiError
from facegui.formats.model_archive import read_model, write_model


@pytest.fixture
def model(tmp_path):
    write_model(tmp_path / "m.npz", "auto", {"radius": 36}, {"weights": np.eye(3, dtype="f2")})
    return tmp_path / "m.npz"


def test_round_trip_with_an_identity_that_follows_the_content(model):
    description, arrays = read_model(model, "auto")
    assert description["radius"] == 36
    np.testing.assert_array_equal(arrays["weights"], np.eye(3, dtype="f2"), strict=True)
    write_model(model, "auto", {"radius": 37}, arrays)
    assert read_model(model, "auto")[0]["identity"] != description["identity"]


def test_another_methods_model_is_refused(model):
    with pytest.raises(FaceguiError, match="for auto, not for salah"):
        read_model(model, "salah")


def test_a_pickle_is_never_loaded(model):
    np.savez(model, **np.load(model), extra=np.array([{}], object))
    with pytest.raises(FaceguiError, match="not a facegui model"):
        read_model(model, "auto")


def test_a_cut_file_is_refused(model):
    content = model.read_bytes()
    for size in range(0, len(content), 5):
        model.write_bytes(content[:size])
        with pytest.raises(FaceguiError, match="damaged"):
            read_model(model, "auto")
