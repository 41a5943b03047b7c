import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rocksense import InputError, read_model
from rocksense.formats.model_file import FORMAT_VERSION, ModelFile
from rocksense.formats.source import replacing

MANIFEST = {
    "format_version": FORMAT_VERSION,
    "task": "crack",
    "recipe": "paper",
    "settings": {},
    "sample_rate_hz": 192_000.0,
    "classes": ["剪切", "tensile"],
    "training_files": [],
    "seed": 0,
    "validation": {},
    "simulated": False,
}


@given(arrays(st.sampled_from([np.float32, np.float64, np.int64, np.bool_]), array_shapes(min_dims=0, min_side=0)))
def test_arrays_come_back_as_they_were_whatever_their_strides(array):
    model = ModelFile.build(MANIFEST, {"weights": array.T})
    np.testing.assert_array_equal(model.arrays["weights"], array.T, strict=True)
    assert model.manifest == MANIFEST and model.id == ModelFile.build(MANIFEST, {"weights": array.T.copy()}).id


@given(st.integers(0, 300))
def test_a_file_cut_short_is_refused(length):
    with pytest.raises(InputError, match=r"cut\.model is not a rocksense model"):
        ModelFile.parse(ModelFile.build(MANIFEST, {"weights": np.ones(9)}).content[:length], "cut.model")


def test_a_newer_format_and_another_task_are_refused():
    with pytest.raises(InputError, match="Upgrade rocksense"):
        ModelFile.build({"format_version": FORMAT_VERSION + 1}, {})
    with pytest.raises(InputError, match="crack model, and a failure model is needed"):
        read_model(ModelFile.build(MANIFEST, {}), "failure")


def test_a_failed_write_spoils_no_earlier_file(tmp_path):
    (tmp_path / "a.model").write_text("earlier")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "a.model") as scratch:
        scratch.write_text(f"later {1 / 0}")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.model", "earlier")]
