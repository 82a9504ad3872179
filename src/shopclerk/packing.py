"""Refuses input that is small as it comes, but would be huge or endlessly deep once it is read."""

from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from pathlib import Path

from shopclerk.models import limits
from shopclerk.models.errors import BadInput

CHUNK_BYTES = limits.MIB
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
STEPS = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)


def check_nesting(json_file: Path) -> None:
    with json_file.open("rb") as stream:
        if nests_too_deeply(iter(partial(stream.read, CHUNK_BYTES), b"")):
            raise BadInput(f"The file is {limits.TOO_DEEP}.")


def nests_too_deeply(json_chunks: Iterable[bytes]) -> bool:
    """Counts the brackets outside strings, since depth is what would bring a parser down."""
    depth, in_string, escape = 0, 0, b""
    for chunk in json_chunks:
        # Without its zero bytes, UTF-16 has the same brackets and quotes as UTF-8.
        text = (escape + chunk.replace(b"\0", b"")).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if text.endswith(b"\\") else b""
        parts = text.translate(None, NOT_STRUCTURE).replace(b'""', b"").split(b'"')
        brackets = b"".join(parts[in_string::2])
        depths = list(accumulate(map(STEPS.__getitem__, brackets), initial=depth))
        if max(depths) > limits.MAX_NESTING:
            return True
        depth, in_string = depths[-1], (in_string + len(parts) - 1) % 2
    return False
