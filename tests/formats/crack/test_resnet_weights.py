import json
import sys

import numpy as np
import pytest

from rocksense.errors import SetupError
from rocksense.formats import resnet_weights
from rocksense.formats.model_file import pack_arrays
from rocksense.science.crack.resnet import ResNet


def test_a_named_folder_must_hold_the_real_weights(tmp_path, monkeypatch):
    monkeypatch.setenv(resnet_weights.VARIABLE, str(tmp_path))
    with pytest.raises(SetupError, match=r"are not at .*Download https://huggingface\.co/timm"):
        resnet_weights.find_weights()
    (tmp_path / "model.safetensors").write_bytes(pack_arrays({"conv1.weight": np.zeros(3)}))
    with pytest.raises(SetupError, match="is not ResNet-18's ImageNet weights"):
        resnet_weights.read_weights(resnet_weights.find_weights())


@pytest.mark.parametrize("cached", [True, False])
def test_without_a_network_the_cache_serves_or_the_error_says_what_to_do(monkeypatch, cached):
    hub = pytest.importorskip("huggingface_hub")

    def download(*_, local_files_only=False, **__):
        assert local_files_only
        if not cached:
            raise hub.errors.LocalEntryNotFoundError("not cached")
        return "cache/model.safetensors"

    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.delenv(resnet_weights.VARIABLE, raising=False)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    monkeypatch.setattr(hub, "get_hf_file_metadata", unreachable)
    if cached:
        assert resnet_weights.find_weights().parent.name == "cache"
    else:
        with pytest.raises(SetupError, match=r"could not be downloaded.*ROCKSENSE_RESNET_WEIGHTS") as refusal:
            resnet_weights.find_weights()
        assert isinstance(refusal.value.__cause__, ConnectionError)


def test_torchvision_is_asked_for_the_steps_only_when_the_right_ones_are_not_kept(resnet, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    steps = json.dumps(resnet_weights.kept_steps())
    [kept] = tmp_path.rglob("*.json")
    kept.write_text(steps.replace("[2, 2]", "[1, 1]"))
    assert json.dumps(resnet_weights.kept_steps()) == steps
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(kept))  # No folder can be made there.
    assert json.dumps(resnet_weights.kept_steps()) == steps
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setitem(sys.modules, "torchvision.models", None)
    assert json.dumps(resnet_weights.kept_steps()) == steps


def test_without_torch_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SetupError, match="pip install torch torchvision huggingface-hub"):
        ResNet({}, [])
