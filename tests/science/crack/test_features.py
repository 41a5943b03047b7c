import numpy as np
import pytest
from scipy import signal

from rocksense.formats.resnet_weights import find_weights, kept_steps, read_weights
from rocksense.science.crack.features import describe, paper_levels, paper_spectrogram, view_lengths
from rocksense.science.crack.resnet import ResNet
from rocksense.science.crack.settings import ClipSettings, Recipe
from rocksense.science.simulation.crack_sounds import sound

RANDOM = np.random.default_rng(0)
SOUNDS = np.array([sound(kind, RANDOM)[:3840] + RANDOM.normal(0, 0.1, 3840) for kind in ("tensile", "shear") * 3], "f")


def recipe(name):
    return Recipe.at(192_000, ClipSettings(), name)


def test_the_papers_spectrogram_has_three_hamming_frames():
    centred = SOUNDS[0].astype(float) - SOUNDS[0].mean()
    power = np.abs(signal.ShortTimeFFT(np.hamming(1920), 960, 1).stft(centred, p0=1, p1=4)) ** 2
    assert paper_spectrogram(SOUNDS[:1])[0] == pytest.approx(10 * np.log10(power / power.max()), abs=0.02)


def test_the_papers_vectors_are_those_of_stock_torchvision(resnet):
    import torch
    from torchvision.models import resnet18
    from torchvision.transforms.v2 import functional

    stock = resnet18()
    stock.load_state_dict({name: torch.from_numpy(array) for name, array in read_weights(find_weights()).items()})
    stock.fc = torch.nn.Identity()
    inner = []
    for module in (stock.bn1, stock.layer1[0], stock.layer2, stock.layer3):
        module.register_forward_hook(lambda _, __, maps: inner.append(maps.clone()))
    levels = paper_levels(SOUNDS[:2])[:, ::-1]
    knots = np.array([-1, 1, 3, 5, 7, 9]) / 8
    jet = np.stack(
        [np.interp(levels, knots, ramp) for ramp in ([0, 0, 0, 1, 1, 0], [0, 0, 1, 1, 0, 0], [0, 1, 1, 0, 0, 0])], 1
    )
    images = functional.resize(torch.tensor(jet, dtype=torch.float32), [224, 224])
    with torch.inference_mode():
        expected = stock.eval()(functional.normalize(images, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    np.testing.assert_allclose(describe(SOUNDS[:2], recipe("paper"), resnet), expected, atol=1e-4)
    names = ("conv1", "res2a", "res3b", "res4b")
    for ours, theirs in zip(resnet.activations(paper_levels(SOUNDS[:2]), (224, 224), names), inner, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_features_depend_on_neither_gain_nor_batch(resnet):
    together = describe(SOUNDS, recipe("auto"), resnet)
    for gain in (1e-9, 0.251, 3.98, 1e9):
        np.testing.assert_allclose(
            describe(SOUNDS[4:5] * np.float32(gain), recipe("auto"), resnet), together[4:5], atol=2e-3
        )


@pytest.mark.parametrize("samples", [64, 67, 441, 50_001])
def test_any_clip_length_and_silence_give_finite_features(resnet, samples):
    odd = Recipe.at(1000, ClipSettings(clip_ms=samples))
    features = describe(np.array([np.zeros(samples), RANDOM.normal(size=samples)], "f"), odd, resnet)
    assert features.shape == (2, sum(view_lengths(odd)))
    assert features.dtype == np.float32
    assert np.isfinite(features).all()


@pytest.mark.parametrize("name", ["auto", "paper"])
def test_a_gpu_agrees_with_the_processor(resnet, name):
    if resnet.device != "cuda":
        pytest.skip("there is no CUDA device")
    processor = ResNet(read_weights(find_weights()), kept_steps(), "cpu")
    np.testing.assert_allclose(
        describe(SOUNDS, recipe(name), resnet), describe(SOUNDS, recipe(name), processor), atol=1e-4
    )
