"""The servers' settings, read from ``ROCKSENSE_*`` variables."""

import re
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from rocksense.errors import SetupError

MIN_SECRET_LENGTH = 24
_PLACEHOLDER = re.compile(r"change.?(me|this)|replace.?me|placeholder|minioadmin|//guest:guest@", re.IGNORECASE)


class Settings(BaseSettings):
    """What both servers take."""

    model_config = SettingsConfigDict(env_prefix="ROCKSENSE_", env_ignore_empty=True)

    admin_key: SecretStr | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "WARNING"
    max_file_bytes: int = Field(default=100 * 2**30, gt=0)
    requests_per_s: float = Field(default=1000, gt=0)
    max_queued_jobs: int = Field(default=10_000, gt=0)
    lease_s: float = Field(default=30, gt=0)
    max_attempts: int = Field(default=5, gt=0)
    abandon_uploads_after_s: float = Field(default=7 * 86_400, gt=0)


class SuiteSettings(Settings):
    """What a service of the suite takes besides. No secret has a default."""

    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    database_url: SecretStr
    broker_url: SecretStr
    s3_url: str
    s3_access_key: str
    s3_secret_key: SecretStr
    s3_bucket: str = "rocksense"
    s3_region: str = "us-east-1"
    internal_token: SecretStr
    cache_dir: Path | None = None
    workers: int = Field(default=2, gt=0)
    ingest_url: str = "http://ingest:8000"
    trainer_url: str = "http://trainer:8000"
    failure_url: str = "http://failure:8000"
    liability_url: str = "http://liability:8000"
    crack_url: str = "http://crack:8000"


Kind = TypeVar("Kind", bound=Settings)


def load_settings(kind: type[Kind], *, exposed: bool) -> Kind:
    """Read the variables. A server that other machines can reach (``exposed``) also refuses short keys."""
    advice = "`rocksense secrets` generates good ones."
    try:
        settings = kind()
    except ValidationError as error:
        faults = (f"ROCKSENSE_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise SetupError(f"{'; '.join(faults)}.") from None
    for name, value in settings:
        if not isinstance(value, SecretStr):
            continue
        secret, variable = value.get_secret_value(), f"ROCKSENSE_{name.upper()}"
        if _PLACEHOLDER.search(secret):
            raise SetupError(f"{variable} holds a placeholder, not a secret. {advice}")
        if exposed and name in ("admin_key", "internal_token") and len(secret) < MIN_SECRET_LENGTH:
            raise SetupError(f"{variable} must have at least {MIN_SECRET_LENGTH} characters. {advice}")
    return settings
