import subprocess
import sys

import grimp

from rocksense.backend.names import SERVICE_NAMES


def test_the_import_linter_sees_all_seven_services():
    """It passes in silence when it cannot follow the link to them."""
    graph = grimp.build_graph("rocksense", cache_dir=None)
    assert graph.find_children("rocksense.services") == {f"rocksense.services.{name}" for name in SERVICE_NAMES}
    for name in SERVICE_NAMES:
        assert "rocksense.backend.service" in graph.find_modules_directly_imported_by(
            f"rocksense.services.{name}.service"
        )


def modules_after(code):
    listing = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True, text=True, check=True
    )
    return set(listing.stdout.split())


def test_help_imports_nothing_heavy():
    assert not modules_after("import rocksense.cli.main") & {"numpy", "polars", "pydantic", "sqlalchemy", "httpx"}


def test_no_service_imports_torch_to_start():
    assert "torch" not in modules_after(
        f"from rocksense.backend.service import *; [*map(load_service, {SERVICE_NAMES})]"
    )
