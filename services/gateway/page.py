"""Serving the web page, from the build that is committed beside this module."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Response
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from rocksense.services.gateway.guard import STATIC_PATH

BUILD = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",  # Uploads are hashed in WebAssembly.
    "style-src 'self' 'unsafe-inline'",  # The component library writes its theme into a style element.
    "img-src 'self' blob: data:",
    "media-src blob:",
    "worker-src blob:",  # A large workbook is compressed off the main thread.
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_PAGE_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
}


class _Assets(StaticFiles):
    """Each has a hash of its content in its name, so a browser may keep it for good."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


def show_page() -> Response:
    return Response((BUILD / "index.html").read_bytes(), media_type="text/html", headers=_PAGE_HEADERS)


def mount_page(app: FastAPI) -> None:
    # Windows' registry may call scripts plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app.add_api_route("/", show_page, methods=["GET", "HEAD"], include_in_schema=False)
    assets = _Assets(directory=BUILD / "assets", check_dir=False)
    app.mount(f"{STATIC_PATH}/app/assets", GZipMiddleware(assets, compresslevel=6))
