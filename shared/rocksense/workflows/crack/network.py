"""The one ResNet-18 that a process loads."""

import os
import threading
from functools import lru_cache

from rocksense.formats.resnet_weights import VARIABLE, find_weights, kept_steps, read_weights
from rocksense.science.crack.resnet import ResNet

_loading = threading.Lock()


@lru_cache(maxsize=1)
def _load(_named_folder: str | None) -> ResNet:
    return ResNet(read_weights(find_weights()), kept_steps())


def network() -> ResNet:
    """Raises ``SetupError``, saying what to do, where torch or the weights are missing."""
    with _loading:
        return _load(os.environ.get(VARIABLE))
