import pytest

from rocksense.backend.settings import Settings, SuiteSettings, load_settings
from rocksense.errors import SetupError

SUITE = {
    "DATABASE_URL": "postgresql://rocksense:0f3a@postgres/rocksense",
    "BROKER_URL": "amqp://rocksense:9c1d@rabbitmq//",
    "S3_URL": "http://minio:9000",
    "S3_ACCESS_KEY": "rocksense",
    "S3_SECRET_KEY": "77b2e1",
    "INTERNAL_TOKEN": "5" * 48,
}


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("DATABASE_URL", "postgresql://rocksense:CHANGE_ME@postgres/rocksense", "placeholder"),
        ("BROKER_URL", "amqp://guest:guest@rabbitmq//", "placeholder"),
        ("S3_SECRET_KEY", "minioadmin", "placeholder"),
        ("S3_SECRET_KEY", "", "required"),
        ("INTERNAL_TOKEN", "short", "at least 24"),
    ],
)
def test_a_missing_or_weak_secret_stops_the_suite(monkeypatch, variable, value, cause):
    for name, each in SUITE.items():
        monkeypatch.setenv(f"ROCKSENSE_{name}", each)
    load_settings(SuiteSettings, exposed=True)
    monkeypatch.setenv(f"ROCKSENSE_{variable}", value)
    with pytest.raises(SetupError, match=f"ROCKSENSE_{variable}.*{cause}"):
        load_settings(SuiteSettings, exposed=True)


def test_a_short_admin_key_serves_only_this_machine(monkeypatch):
    monkeypatch.setenv("ROCKSENSE_ADMIN_KEY", "short")
    assert load_settings(Settings, exposed=False).admin_key.get_secret_value() == "short"
    with pytest.raises(SetupError, match="at least 24"):
        load_settings(Settings, exposed=True)
