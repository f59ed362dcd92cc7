"""Takes Sonar's deliveries, which have its signature in place of our token."""

import asyncio

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from ...operations.webhook import LARGEST_DELIVERY, Receipt, Webhook
from ..guard import WEBHOOK_PATH

router = APIRouter(tags=["webhook"])
_SECONDS_FOR_A_BODY = 10
_TOO_LARGE = Receipt(413, f"A delivery may have up to {LARGEST_DELIVERY >> 20} MB.")
_OFF = Receipt(404, "The webhook is off. Start `serve` with its secret in SONAR_WEBHOOK_SECRET.")


@router.post(WEBHOOK_PATH)
async def deliver(request: Request) -> JSONResponse:
    webhook: Webhook | None = request.app.state.webhook
    receipt = await _receive(webhook, request) if webhook else _OFF
    return JSONResponse({"message": receipt.message}, receipt.status, {"Connection": "close"})


async def _receive(webhook: Webhook, request: Request) -> Receipt:
    if int(request.headers.get("content-length", 0)) > LARGEST_DELIVERY:
        return _TOO_LARGE
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_BODY):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_DELIVERY:
                    return _TOO_LARGE
    except (TimeoutError, ClientDisconnect):
        return Receipt(408, "The delivery did not arrive whole.")
    signature = request.headers.get("x-sonar-webhook-hmac-sha256", "")
    return await asyncio.to_thread(webhook.receive, bytes(body), signature)
