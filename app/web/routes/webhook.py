"""Takes Sonar's deliveries, which have its signature in place of our token."""

import asyncio

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from ...operations.fix_prompts.webhook import LARGEST_DELIVERY, Webhook, WebhookResponse
from ..guard import WEBHOOK_PATH

router = APIRouter(tags=["webhook"])
_SECONDS_FOR_A_BODY = 10
_MOST_DISCARDED = 16 * LARGEST_DELIVERY
_TOO_LARGE = WebhookResponse(413, f"A delivery may have up to {LARGEST_DELIVERY >> 20} MB.")
_OFF = WebhookResponse(404, "The webhook is off. Start `serve` with its secret in SONAR_WEBHOOK_SECRET.")


@router.post(WEBHOOK_PATH)
async def deliver(request: Request) -> JSONResponse:
    webhook: Webhook | None = request.app.state.webhook
    body = await _read(request)
    if not webhook:
        receipt = _OFF
    elif isinstance(body, WebhookResponse):
        receipt = body
    else:
        receipt = await asyncio.to_thread(webhook.receive, body, request.headers.get("x-sonar-webhook-hmac-sha256", ""))
    return JSONResponse({"message": receipt.message}, receipt.status, {"Connection": "close"})


async def _read(request: Request) -> bytes | WebhookResponse:
    """Also what will be refused: closing on unread bytes resets the connection, and the sender may lose the answer."""
    size, body = int(request.headers.get("content-length", 0)), bytearray()
    if size > _MOST_DISCARDED:
        return _TOO_LARGE
    received = 0
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_BODY):
            async for chunk in request.stream():
                received += len(chunk)
                if received <= LARGEST_DELIVERY:
                    body += chunk
                elif received > _MOST_DISCARDED:
                    break
    except (TimeoutError, ClientDisconnect):
        if max(size, received) <= LARGEST_DELIVERY:
            return WebhookResponse(408, "The delivery did not arrive whole.")
    return _TOO_LARGE if max(size, received) > LARGEST_DELIVERY else bytes(body)
