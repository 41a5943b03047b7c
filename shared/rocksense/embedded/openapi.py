"""`python -m rocksense.embedded.openapi` prints the OpenAPI document, from which the page's client is generated."""

import json
import tempfile
from pathlib import Path

from rocksense.backend.settings import Settings
from rocksense.embedded.server import embedded

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, embedded(Path(scratch), Settings()) as server:
        print(json.dumps(server.app.openapi(), indent=1))
