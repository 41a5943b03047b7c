"""torchvision's ResNet-18 as a fixed feature extractor. Nothing else imports torch, and this only when called.

Importing torchvision takes as long again as importing torch. So its network is traced once into plain steps, which
can be kept, and which torch alone then runs.
"""

import operator
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import SetupError
from rocksense.science.cores import available_cores
from rocksense.science.recording import Floats32

if TYPE_CHECKING:
    from torch import Tensor

_NO_TORCH = "Crack type needs the resnet extra. Add it with: pip install torch torchvision huggingface-hub"
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
#: On a processor a batch's activations should stay in the cache; a GPU wants to be filled.
_PIXELS_A_BATCH = {"cpu": 4 * 224 * 224, "cuda": 128 * 224 * 224}
_running = threading.Lock()  # One batch already uses every core, and cuDNN's flags are global.
#: The paper's names for the outputs of torchvision's modules.
_PAPER_NAMES = {"bn1": "conv1", "avgpool": "pool5"} | {
    f"layer{stage}.{block}.relu": f"res{stage + 1}{letter}"
    for stage in range(1, 5)
    for block, letter in enumerate("ab")
}


class Step(TypedDict):
    """``operation`` on the results of the steps numbered in ``inputs``, from 1; the images are number 0.

    ``modules`` are torchvision's names for it, and so the prefixes of its weights: a convolution has its own, then that
    of the batch normalisation which follows it.
    """

    operation: Literal["convolve", "relu", "add", "max_pool", "mean"]
    inputs: list[int]
    modules: list[str]
    options: dict[str, Any]


@contextmanager
def needing_the_extra() -> Iterator[None]:
    """Around the import of torch or its companions."""
    # Threads that spin while they wait make the network many times slower on a machine that has other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        yield
    except ImportError as error:
        raise SetupError(_NO_TORCH, code="no_torch") from error


def trace() -> list[Step]:
    """What torchvision's ResNet-18 does to an image, up to its average pool."""
    with needing_the_extra():
        import torch
        from torchvision.models import resnet18
    with torch.device("meta"):  # No random weights are ever made.
        network = resnet18()
    modules = dict(network.named_modules())
    images, *nodes = torch.fx.symbolic_trace(network).graph.nodes
    steps: list[Step] = []
    numbers = {images: 0}
    for node in nodes:
        step = Step(operation="add", inputs=[numbers[each] for each in node.args], modules=[node.target], options={})
        match module := modules.get(node.target):
            case torch.nn.BatchNorm2d():
                steps[-1]["modules"].append(node.target)
                steps[-1]["options"]["eps"] = module.eps
            case torch.nn.Conv2d():
                options: dict[str, Any] = {"stride": module.stride, "padding": module.padding}
                steps.append(step | {"operation": "convolve", "options": options})
            case torch.nn.MaxPool2d():
                options = {"kernel_size": module.kernel_size, "stride": module.stride, "padding": module.padding}
                steps.append(step | {"operation": "max_pool", "options": options})
            case torch.nn.ReLU():
                steps.append(step | {"operation": "relu"})
            case torch.nn.AdaptiveAvgPool2d():
                return [*steps, step | {"operation": "mean"}]
            case _:
                assert node.target is operator.add, node
                steps.append(step | {"modules": []})
        numbers[node] = len(steps)
    raise AssertionError("ResNet-18 has an average pool")


class ResNet:
    """The network up to its average pool, on a GPU where there is one.

    ``levels`` are spectrograms scaled to 0..1, shape (clips, frequencies, frames), lowest frequency first. Each is
    coloured with MATLAB's jet and resized to ``size``, which is (height, width).
    """

    def __init__(self, weights: Mapping[str, NDArray[Any]], steps: Sequence[Step], device: str | None = None) -> None:
        with needing_the_extra():
            import torch
        torch.set_num_threads(min(torch.get_num_threads(), available_cores()))
        self.device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        self._steps = [(self._function(step, weights), step["inputs"]) for step in steps]
        # A block calls its one ReLU twice, and the second call gives its output.
        last_calls = {module: number for number, step in enumerate(steps, 1) for module in step["modules"]}
        self._names = {last_calls[module]: name for module, name in _PAPER_NAMES.items()}
        self._last_uses = {source: number for number, step in enumerate(steps, 1) for source in step["inputs"]}

    def _function(self, step: Step, weights: Mapping[str, NDArray[Any]]) -> Callable[..., "Tensor"]:
        import torch

        options = dict(step["options"])
        match step["operation"]:
            case "convolve":  # With its batch normalisation folded in.
                convolution, normalisation = step["modules"]
                mean, variance, scale, shift = (
                    torch.from_numpy(weights[f"{normalisation}.{name}"])
                    for name in ("running_mean", "running_var", "weight", "bias")
                )
                kernels, bias = torch.nn.utils.fuse_conv_bn_weights(
                    torch.from_numpy(weights[f"{convolution}.weight"]),
                    *(None, mean, variance, options.pop("eps"), scale, shift),
                )
                return partial(
                    torch.nn.functional.conv2d,
                    weight=kernels.to(self.device, memory_format=torch.channels_last),
                    bias=bias.to(self.device),
                    **options,
                )
            case "relu":
                return torch.relu_
            case "add":
                return torch.Tensor.add_
            case "max_pool":
                return partial(torch.nn.functional.max_pool2d, **options)
            case "mean":
                return partial(torch.mean, dim=(2, 3))

    def _images(self, levels: Floats32, size: tuple[int, int]) -> "Tensor":
        import torch

        def per_colour(values: tuple[float, float, float]) -> "Tensor":
            return torch.tensor(values, device=self.device).view(1, 3, 1, 1)

        upright = torch.tensor(levels, device=self.device).flip(1).unsqueeze(1)
        jet = (1.5 - (4 * upright - per_colour((3.0, 2.0, 1.0))).abs()).clamp(0, 1)
        coloured = (jet - per_colour(_IMAGENET_MEAN)) / per_colour(_IMAGENET_DEVIATION)
        images: Tensor = torch.nn.functional.interpolate(coloured, size, mode="bilinear", antialias=True)
        return images.contiguous(memory_format=torch.channels_last)

    def _layers(self, levels: Floats32, size: tuple[int, int]) -> Iterator[tuple[str, "Tensor"]]:
        """The next step may overwrite a layer's maps."""
        held = {0: self._images(levels, size)}
        for number, (function, inputs) in enumerate(self._steps, 1):
            held[number] = function(*(held.pop(at) if self._last_uses[at] == number else held[at] for at in inputs))
            if number in self._names:
                yield self._names[number], held[number]

    def activations(
        self, levels: Floats32, size: tuple[int, int], names: tuple[str, ...], *, pool: bool = False
    ) -> list[Floats32]:
        """Layers of one batch, in the network's order, by the paper's names: conv1, res2a to res5b, and pool5."""
        import torch

        # TF32, a GPU's default for convolutions, keeps three digits: a model would differ from one machine to the next.
        with _running, torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            return [
                (maps.mean(dim=(2, 3)) if pool and maps.ndim == 4 else maps).cpu().numpy().copy()
                for name, maps in self._layers(levels, size)
                if name in names
            ]

    def pooled(self, levels: Floats32, size: tuple[int, int], names: tuple[str, ...] = ("pool5",)) -> Floats32:
        """The mean of each map of the named layers, side by side: for pool5, shape (clips, 512)."""
        batch = _PIXELS_A_BATCH[self.device] // (size[0] * size[1])
        starts = range(0, len(levels), batch)
        return np.block([self.activations(levels[start : start + batch], size, names, pool=True) for start in starts])
