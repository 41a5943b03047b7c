"""Delivering webhooks' messages, signed as the Standard Webhooks specification has it."""

import asyncio
import base64
import hmac
import logging
import secrets
import ssl
import threading
import time
from datetime import timedelta
from functools import cache

import httpx
import orjson
from sqlalchemy import select, update

from rocksense import __version__
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import DeliveryRow, WebhookRow
from rocksense.errors import InputError, UnavailableError
from rocksense.services.failure.addresses import check_addresses, checked_url, resolve

log = logging.getLogger(__name__)
_PREFIX = "whsec_"
_TIMEOUT_S = 10
_LEASE = timedelta(seconds=2 * _TIMEOUT_S)
_LONGEST_PAUSE_S = 600
#: The system's certificates, or those of SSL_CERT_FILE, so that a lab's own authority can be trusted.
_trust = cache(ssl.create_default_context)


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def _signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp, key = str(int(time.time())), base64.b64decode(secret.removeprefix(_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")).decode()
    return {"webhook-id": message_id, "webhook-timestamp": timestamp, "webhook-signature": f"v1,{signature}"}


async def _post(url: httpx.URL, addresses: list[str], headers: dict[str, str], body: bytes) -> int:
    """Connect to the very addresses that were checked, since a name may give another answer the second time."""
    request = {"headers": headers, "content": body, "extensions": {"sni_hostname": url.raw_host.decode()}}
    timeout = httpx.Timeout(_TIMEOUT_S, connect=_TIMEOUT_S / len(addresses))
    async with (
        asyncio.timeout(_TIMEOUT_S),
        httpx.AsyncClient(timeout=timeout, verify=_trust(), trust_env=False) as client,
    ):
        while True:
            try:
                async with client.stream("POST", url.copy_with(host=addresses.pop(0)), **request) as reply:  # type: ignore[arg-type]
                    return reply.status_code
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not addresses:
                    raise


def _attempt(webhook: WebhookRow, delivery: DeliveryRow) -> str | None:
    """What went wrong, if anything did. The reply's body is never read."""
    body = orjson.dumps(delivery.payload)
    try:
        url = checked_url(webhook.url)
        check_addresses(addresses := resolve(url))
        plain = {
            "host": url.netloc.decode(),
            "content-type": "application/json",
            "user-agent": f"rocksense/{__version__}",
        }
        status = asyncio.run(_post(url, addresses, plain | _signed_headers(webhook.secret, delivery.id, body), body))
    except InputError as error:
        return str(error)
    except (TimeoutError, httpx.TimeoutException):
        return f"The receiver did not answer within {_TIMEOUT_S} s."
    except (OSError, httpx.HTTPError) as error:
        return f"The receiver could not be reached: {str(error)[:200]!r}."
    redirect = " Redirects are not followed." if 300 <= status < 400 else ""
    return None if 200 <= status < 300 else f"The receiver answered {status}.{redirect}"


def _claim(backend: Backend, webhook_id: str) -> tuple[WebhookRow, DeliveryRow] | None:
    query = select(WebhookRow, DeliveryRow).join(DeliveryRow).where(WebhookRow.id == webhook_id)
    query = query.where(DeliveryRow.status == "pending", DeliveryRow.due_at <= now()).order_by(DeliveryRow.due_at)
    with backend.database.write() as session:
        found = session.execute(query.limit(1).with_for_update(of=DeliveryRow, skip_locked=True)).first()
        if found is None:
            return None
        webhook, delivery = found
        delivery.attempts, delivery.due_at = delivery.attempts + 1, now() + _LEASE
        return webhook, delivery


def _deliver(backend: Backend, webhook: WebhookRow, delivery: DeliveryRow) -> None:
    error = _attempt(webhook, delivery)
    status = "delivered" if error is None else "given_up" if delivery.attempts >= webhook.attempts else "pending"
    pause = timedelta(seconds=min(2 ** (delivery.attempts - 1), _LONGEST_PAUSE_S))
    timing = {"due_at": now() + pause} if status == "pending" else {"due_at": now(), "finished_at": now()}
    with backend.database.write() as session:
        this = update(DeliveryRow).filter_by(id=delivery.id, status="pending")
        session.execute(this.values(status=status, last_error=error, **timing))
    if status == "given_up":
        log.error("Gave up on delivery %s to webhook %s. %s", delivery.id, webhook.id, error)


class Courier:
    """Each webhook with messages due has a thread of its own, so that a dead one delays no other."""

    def __init__(self) -> None:
        self._busy: set[str] = set()

    def dispatch(self, backend: Backend) -> None:
        due = select(DeliveryRow.webhook_id).where(DeliveryRow.status == "pending", DeliveryRow.due_at <= now())
        with backend.database.read() as session:
            waiting = set(session.scalars(due.distinct()))
        for webhook_id in waiting - self._busy:
            self._busy.add(webhook_id)
            threading.Thread(target=self._serve, args=(backend, webhook_id), name="webhook", daemon=True).start()

    def _serve(self, backend: Backend, webhook_id: str) -> None:
        try:
            while claimed := _claim(backend, webhook_id):
                _deliver(backend, *claimed)
        except UnavailableError as error:
            log.warning("A webhook's message must wait: %s", error)
        finally:
            self._busy.discard(webhook_id)
