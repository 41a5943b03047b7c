"""Routes that show how an uploaded file is understood, before anything is computed from it."""

from fastapi import APIRouter, Response

from rocksense.backend.files import stored_file
from rocksense.backend.http.routing import WithBackend, access, json_reply
from rocksense.backend.schemas import Body, TableRef
from rocksense.formats.tables.options import LayoutName
from rocksense.workflows import tables

router = APIRouter(prefix="/v1", tags=["Files"])


class PreviewRequest(Body):
    table: TableRef
    layout: LayoutName = "auto"


@router.post("/tables/preview", response_model=tables.Preview, openapi_extra=access("viewer"))
def preview_table(body: PreviewRequest, backend: WithBackend) -> Response:
    """Columns, units, the first rows, and every row that is left out or bad."""
    return json_reply(tables.preview(stored_file(backend, body.table.file_id), body.layout, body.table.options))
