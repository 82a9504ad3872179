"""A lease is short and is renewed while its work goes on, so a crash frees it soon."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from shopclerk.models.errors import ShopclerkError


@asynccontextmanager
async def renewing(renew: Callable[[], object], term: timedelta) -> AsyncIterator[None]:
    finished = asyncio.Event()

    async def keep_renewing() -> None:
        while not finished.is_set():
            try:
                await asyncio.wait_for(finished.wait(), term.total_seconds() / 3)
            except TimeoutError:
                with suppress(ShopclerkError):
                    await asyncio.to_thread(renew)

    renewal = asyncio.create_task(keep_renewing())
    try:
        yield
    finally:
        # Cancelling would let a renewal in its thread land after the lease was given up.
        finished.set()
        await renewal
