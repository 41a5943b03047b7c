"""The route for a model's validation report."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from rocksense.backend.http.routing import WithBackend, attachment, returns
from rocksense.backend.models import stored_model
from rocksense.backend.schemas import Sha256
from rocksense.formats.figures import Language
from rocksense.formats.reports import HEADERS, report

router = APIRouter(prefix="/v1/models", tags=["Models"])


@router.get("/{model_id}/report", response_class=Response, responses=returns("text/html"))
def get_model_report(model_id: Sha256, backend: WithBackend, language: Language = "en") -> Response:
    """The validation that the model's file holds, as one self-contained page that prints on A4."""
    model = stored_model(backend, model_id)
    name = f"{model.manifest['task']}-model-{model_id[:8]}-{language}.html"
    return HTMLResponse(report(model, language=language), headers=HEADERS | attachment(name))
