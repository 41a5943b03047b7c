"""The secrets that the suite needs, for docker compose and for Kubernetes."""

import os
import secrets
from pathlib import Path

from rocksense.backend.keys import new_secret
from rocksense.errors import InputError

_PASSWORDS = ("POSTGRES_PASSWORD", "RABBITMQ_PASSWORD", "MINIO_PASSWORD", "ROCKSENSE_INTERNAL_TOKEN")


def generate_secrets() -> dict[str, str]:
    # Hexadecimal needs no escaping in a URL.
    return {**{name: secrets.token_hex(24) for name in _PASSWORDS}, "ROCKSENSE_ADMIN_KEY": new_secret()}


def write_secrets(path: Path) -> dict[str, str]:
    """A file that only its owner can read. An existing one is never replaced: the servers' data is locked with it."""
    values = generate_secrets()
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise InputError(f"{path} exists already, and a running suite may depend on it.", code="file_exists") from None
    with os.fdopen(descriptor, "w", newline="\n") as file:
        file.writelines(f"{name}={value}\n" for name, value in values.items())
    return values
