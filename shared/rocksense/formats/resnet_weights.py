"""Finding ResNet-18's ImageNet weights, and making sure that they are the real ones; and keeping its steps."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from rocksense.errors import SetupError
from rocksense.formats.model_file import Arrays, unpack_arrays
from rocksense.formats.source import replacing
from rocksense.science.crack.resnet import Step, needing_the_extra, trace

VARIABLE = "ROCKSENSE_RESNET_WEIGHTS"
REPOSITORY = "timm/resnet18.tv_in1k"
REVISION = "bbd144b3e5565108aad885f145491d11bc6ce807"
FILE = "model.safetensors"
SHA256 = "694f673df6520a3158624e8a89af086f59923ee4cd7436fe5bc3bc71d295ad81"
STEPS_SHA256 = "65a2a41871e1eea1c49b388449d35abaeab96bdf21bf319319918fd959b27d27"
_PATIENCE_S = 5
_REMEDY = (
    f"Download https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE} (47 MB) on any machine, and name its "
    f"folder in {VARIABLE}, or with --weights on the command line."
)


def _from_hub() -> Path:
    with needing_the_extra():
        import huggingface_hub as hub
    with suppress(FileNotFoundError):
        return Path(hub.hf_hub_download(REPOSITORY, FILE, revision=REVISION, local_files_only=True))
    try:
        # One short question first: the download itself retries for minutes where there is no network.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, FILE, revision=REVISION), timeout=_PATIENCE_S)
        return Path(hub.hf_hub_download(REPOSITORY, FILE, revision=REVISION))
    except Exception as error:  # The Hub's client passes on the errors of whichever HTTP library it is built on.
        raise SetupError(
            f"ResNet-18's weights are not on this machine, and could not be downloaded. {_REMEDY}", code="no_weights"
        ) from error


def find_weights() -> Path:
    """The file in the folder that ``ROCKSENSE_RESNET_WEIGHTS`` names, or else the Hub's, from its cache if there."""
    if not (named := os.environ.get(VARIABLE)):
        return _from_hub()
    path = Path(named) if Path(named).is_file() else Path(named) / FILE
    if not path.is_file():
        raise SetupError(f"ResNet-18's weights are not at {path}. {_REMEDY}", code="no_weights")
    return path


def read_weights(path: Path) -> Arrays:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise SetupError(f"{path} is not ResNet-18's ImageNet weights, or is damaged. {_REMEDY}", code="wrong_weights")
    return unpack_arrays(content)


def kept_steps() -> list[Step]:
    """The network's steps, from the Hub's cache folder. If the right ones are not there, torchvision gives them."""
    with needing_the_extra():
        from huggingface_hub.constants import HF_ASSETS_CACHE
    path = Path(HF_ASSETS_CACHE, "rocksense", "resnet18", "steps", f"{STEPS_SHA256[:16]}.json")
    with suppress(OSError):
        if hashlib.sha256(content := path.read_bytes()).hexdigest() == STEPS_SHA256:
            return list(json.loads(content))
    steps = trace()
    with suppress(OSError):  # A read-only cache costs only time.
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(steps), encoding="utf-8")
    return steps
