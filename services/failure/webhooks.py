"""Routes for webhooks, which are told of each alarm and of its acknowledgement."""

from datetime import datetime
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import delete

from rocksense.backend.database import create_once, find
from rocksense.backend.http.paging import Page, Paged
from rocksense.backend.http.routing import NewId, WithBackend, access
from rocksense.backend.schemas import Body, Id, Name, Reply
from rocksense.backend.service import Chore
from rocksense.backend.streams.alarms import new_delivery
from rocksense.backend.tables.base import now
from rocksense.backend.tables.streams import DeliveryRow, WebhookRow
from rocksense.errors import ConflictError
from rocksense.services.failure.addresses import checked_url
from rocksense.services.failure.courier import Courier, new_secret

router = APIRouter(prefix="/v1/webhooks", tags=["Webhooks"])
DELIVERING = Chore(Courier().dispatch, every_s=0.2)
_ADMIN = access("admin")
DeliveryStatus = Literal["pending", "delivered", "given_up"]


class WebhookRequest(Body):
    name: Name
    url: str = Field(max_length=2000)
    """An http or https address, which is sent a POST."""
    attempts: int = Field(default=20, ge=1, le=1000)
    """How often a message is tried before it is given up. The pause doubles from 1 s to 10 minutes."""


class Webhook(Reply):
    id: Id
    name: str
    url: str
    attempts: int
    created_at: datetime


class NewWebhook(Webhook):
    secret: str
    """Signs each message. It is shown only now."""


class Delivery(Reply):
    id: Id
    """Also the message's `webhook-id`, which is the same in every attempt."""
    webhook_id: Id
    type: Literal["alarm.raised", "alarm.acknowledged", "test"]
    payload: dict[str, Any]
    status: DeliveryStatus
    attempts: int
    last_error: str | None
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None


@router.post("", status_code=201, openapi_extra=_ADMIN)
def create_webhook(body: WebhookRequest, webhook_id: NewId, backend: WithBackend) -> NewWebhook:
    checked_url(body.url)
    secret = new_secret()
    with backend.database.write() as session:
        webhook = create_once(session, WebhookRow, webhook_id, body.model_dump(), secret=secret)
    if webhook.secret != secret:
        raise ConflictError(f"This request already made the webhook {webhook_id}, and a secret is shown only once.")
    return NewWebhook.model_validate(webhook)


@router.get("", openapi_extra=_ADMIN)
def list_webhooks(paged: Paged) -> Page[Webhook]:
    return paged(WebhookRow, Webhook)


@router.delete("/{webhook_id}", status_code=204, openapi_extra=_ADMIN)
def delete_webhook(webhook_id: Id, backend: WithBackend) -> None:
    """Its deliveries go with it."""
    with backend.database.write() as session:
        session.execute(delete(WebhookRow).filter_by(id=find(session, WebhookRow, webhook_id).id))


@router.post("/{webhook_id}/test", status_code=201, openapi_extra=_ADMIN)
def try_webhook(webhook_id: Id, delivery_id: NewId, backend: WithBackend) -> Delivery:
    """Queue a message of the type `test`."""
    with backend.database.write() as session:
        message = new_delivery(delivery_id, find(session, WebhookRow, webhook_id, lock=True).id, "test", {})
        return Delivery.model_validate(create_once(session, DeliveryRow, message.pop("id"), {}, **message))


@router.get("/{webhook_id}/deliveries", openapi_extra=_ADMIN)
def list_deliveries(
    webhook_id: Id, paged: Paged, backend: WithBackend, status: DeliveryStatus | None = None
) -> Page[Delivery]:
    with backend.database.read() as session:
        find(session, WebhookRow, webhook_id)
    filters = [DeliveryRow.status == status] if status else []
    return paged(DeliveryRow, Delivery, DeliveryRow.webhook_id == webhook_id, *filters)


@router.post("/deliveries/{delivery_id}/retry", openapi_extra=_ADMIN)
def retry_delivery(delivery_id: Id, backend: WithBackend) -> Delivery:
    """Start again on a message that was given up."""
    with backend.database.write() as session:
        delivery = find(session, DeliveryRow, delivery_id, lock=True)
        if delivery.status == "given_up":
            delivery.status, delivery.attempts, delivery.due_at, delivery.finished_at = "pending", 0, now(), None
    return Delivery.model_validate(delivery)
