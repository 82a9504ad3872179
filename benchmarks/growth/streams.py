"""Measures what open event streams cost a server process.

python -m benchmarks.growth.streams FOLDER [--streams N] [--database-url URL]

It uses the smallest home of benchmarks.growth.shop.
"""

import argparse
import secrets
import socket
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.growth.report import cpu_seconds, milliseconds, print_columns, resident_megabytes
from benchmarks.growth.shop import shop_of
from benchmarks.growth.visits import Visitor
from shopclerk.models.caller import Caller
from tests.support.shops import Running, bearer, token_for

IDLE_SECONDS = 10
REPLIES = 10


def follow(shop: Running, stack: ExitStack) -> tuple[str, socket.socket]:
    """A new customer's conversation, and a connection that carries its events."""
    customer_id = f"follower-{secrets.token_hex(6)}"
    conversation_id = shop.application.services.conversations.start(Caller.customer(customer_id)).id
    address = shop.http.base_url
    stream = stack.enter_context(socket.create_connection((address.host, address.port), 600))
    stream.sendall(
        f"GET /api/chat/session/{conversation_id}/events HTTP/1.1\r\nHost: {address.host}\r\n"
        f"Authorization: Bearer {token_for(customer_id)}\r\n\r\n".encode()
    )
    answer = stream.recv(4096)
    assert answer.startswith(b"HTTP/1.1 200"), answer
    return conversation_id, stream


def read_until(stream: socket.socket, text: bytes) -> None:
    received = b""
    while text not in received:
        more = stream.recv(4096)
        assert more, "The stream was closed."
        received += more


def measure(shop: Running, process_id: int) -> dict[str, float]:
    turn = Visitor(shop).turns()["Order status"]
    turns = [milliseconds(turn()) for _ in range(40)]
    health = [milliseconds(lambda: shop.http.get("/health").raise_for_status()) for _ in range(500)]
    before = cpu_seconds(process_id)
    time.sleep(IDLE_SECONDS)
    return {
        "`/health`, median, ms": median(health),
        "`/health`, 99% within, ms": np.percentile(health, 99),
        "A turn, median, ms": median(turns),
        "Idle, % of a core": (cpu_seconds(process_id) - before) / IDLE_SECONDS * 100,
        "Memory, MB": resident_megabytes(process_id),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--database-url")
    options = parser.parse_args()
    with (
        shop_of(10_000, options.folder, options.database_url) as (shop, process_id),
        ExitStack() as stack,
    ):
        without = measure(shop, process_id)
        streams = [follow(shop, stack) for _ in range(options.streams)]
        print_columns("Streams", {"None": without, f"{len(streams)}": measure(shop, process_id)})

        staff, delays = bearer(shop.key("staff")), []
        for conversation_id, stream in streams[:: max(len(streams) // REPLIES, 1)]:
            path = f"/api/staff/conversations/{conversation_id}/reply"
            shop.http.post(path, json={"text": "Mia here"}, headers=staff).raise_for_status()
            delays.append(milliseconds(partial(read_until, stream, b"Mia here")))
        print(f"\nAll {len(delays)} replies from staff arrived, within {max(delays):.0f} ms")


if __name__ == "__main__":
    main()
