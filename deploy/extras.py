"""Environments that hold only what one extra installs, linked from this one instead of installed again."""

import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def distributions_of(extra):
    """The names of all that `pip install rocksense[extra]` brings."""
    seen, pending = set(), [("rocksense", ""), ("rocksense", extra)]
    while pending:
        if (wanted := pending.pop()) in seen:
            continue
        seen.add(wanted)
        for needed in map(Requirement, metadata.requires(wanted[0]) or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": wanted[1]}):
                pending += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    return {name for name, _ in seen}


def environment_with(extra, folder):
    """The folder of the environment's commands."""
    commands = folder / "bin"
    if not folder.exists():
        venv.create(folder, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        for distribution in map(metadata.distribution, distributions_of(extra)):
            for top in {line.split(",")[0].split("/")[0] for line in distribution.read_text("RECORD").splitlines()}:
                if top not in ("..", "__pycache__") and not (packages / top).is_symlink():
                    (packages / top).symlink_to(distribution.locate_file(top))
        (commands / "rocksense").write_text(f'#!/bin/sh\nexec "{commands / "python"}" -m rocksense "$@"\n')
        (commands / "rocksense").chmod(0o755)
    return commands
