"""Where Shopify and WooCommerce send their order webhooks."""

import asyncio

from fastapi import APIRouter, Request

from shopclerk.app.dependencies import TheServices
from shopclerk.app.throttle import throttle_of
from shopclerk.models.value import Value
from shopclerk.services.connectors.registry import Platform
from shopclerk.services.connectors.webhooks import WebhookResult

router = APIRouter(prefix="/webhooks", tags=["shop"])


class WebhookOutcome(Value):
    outcome: WebhookResult


@router.post("/{platform}")
async def receive(platform: Platform, request: Request, services: TheServices) -> WebhookOutcome:
    """Takes the platform's own payload and signature. What is of no use gets 200 all the same,
    since a platform switches off a webhook that keeps failing."""
    body = await request.body()

    def take() -> WebhookResult:
        with throttle_of(request).counting_refusals(request):
            return services.platform_webhooks.receive(platform, request.headers, body)

    return WebhookOutcome(outcome=await asyncio.to_thread(take))
