"""torchvision's ResNet-18 as a fixed feature extractor. Nothing else imports torch, and this only when called."""

import os
import threading
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rocksense.errors import SetupError
from rocksense.science.cores import available_cores
from rocksense.science.recording import Floats32

if TYPE_CHECKING:
    from torch import Tensor

NO_TORCH = "Crack type needs the resnet extra. Add it with: pip install torch torchvision huggingface-hub"
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
#: On a processor a batch's activations should stay in the cache; a GPU wants to be filled.
_PIXELS_A_BATCH = {"cpu": 4 * 224 * 224, "cuda": 128 * 224 * 224}
_running = threading.Lock()  # One batch already uses every core, and cuDNN's flags are global.


class ResNet:
    """The network up to its average pool, on a GPU where there is one.

    ``levels`` are spectrograms scaled to 0..1, shape (clips, frequencies, frames), lowest frequency first. Each is
    coloured with MATLAB's jet and resized to ``size``, which is (height, width).
    """

    def __init__(self, weights: Mapping[str, NDArray[Any]], device: str | None = None) -> None:
        # Threads that spin while they wait make the network many times slower on a machine that has other work.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            import torch
            from torchvision.models import resnet18
        except ImportError as error:
            raise SetupError(NO_TORCH, code="no_torch") from error
        torch.set_num_threads(min(torch.get_num_threads(), available_cores()))
        self.device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        with torch.device("meta"):  # No random weights are ever made.
            network = resnet18()
        network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()}, assign=True)
        network.eval().requires_grad_(False)
        # Each batch normalisation is folded into the convolution before it.
        for parent in list(network.modules()):
            for convolution, normalisation in (("conv1", "bn1"), ("conv2", "bn2"), ("0", "1")):
                if isinstance(second := getattr(parent, normalisation, None), torch.nn.BatchNorm2d):
                    setattr(parent, convolution, torch.nn.utils.fuse_conv_bn_eval(getattr(parent, convolution), second))
                    setattr(parent, normalisation, torch.nn.Identity())
        self._network = network.to(self.device, memory_format=torch.channels_last)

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
        network = self._network
        maps = network.conv1(self._images(levels, size))
        yield "conv1", maps
        maps = network.maxpool(maps).relu_()
        for number, layer in enumerate((network.layer1, network.layer2, network.layer3, network.layer4), 2):
            for letter, block in zip("ab", layer, strict=True):
                maps = block(maps)
                yield f"res{number}{letter}", maps
        yield "pool5", maps.mean(dim=(2, 3))

    def activations(
        self, levels: Floats32, size: tuple[int, int], names: tuple[str, ...], *, pool: bool = False
    ) -> list[Floats32]:
        """Layers of one batch, in the network's order, by the paper's names: conv1, res2a to res5b, and pool5."""
        import torch

        # TF32, a GPU's default for convolutions, keeps three digits: a model would differ from one machine to the next.
        with _running, torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            return [
                (maps.mean(dim=(2, 3)) if pool and maps.ndim == 4 else maps).cpu().numpy()
                for name, maps in self._layers(levels, size)
                if name in names
            ]

    def pooled(self, levels: Floats32, size: tuple[int, int], names: tuple[str, ...] = ("pool5",)) -> Floats32:
        """The mean of each map of the named layers, side by side: for pool5, shape (clips, 512)."""
        batch = _PIXELS_A_BATCH[self.device] // (size[0] * size[1])
        starts = range(0, len(levels), batch)
        return np.block([self.activations(levels[start : start + batch], size, names, pool=True) for start in starts])
