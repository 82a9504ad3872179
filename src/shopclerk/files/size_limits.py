"""Refuses input that is small as it comes, but would be huge or endlessly deep once it is read."""

import io
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile, is_zipfile

from shopclerk.models import limits
from shopclerk.models.errors import BadInput, TooLarge

NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
STEPS = dict.fromkeys(b"[{", 1) | dict.fromkeys(b"]}", -1)


def check_unpacked_size(packed: int, unpacked: int, most: int | None = None) -> None:
    if most and unpacked > most:
        raise TooLarge(f"The file unpacks to more than {most // limits.MIB} MiB. Split it.")
    if unpacked > max(packed * limits.MAX_PACKING_RATIO, limits.SMALL_AT_ANY_RATIO):
        raise TooLarge(f"The file unpacks to more than {limits.MAX_PACKING_RATIO} times its size.")


def check_zip(stream: BinaryIO, most: int) -> None:
    """For workbooks and Word files. What is no zip archive is left to its reader."""
    if is_zipfile(stream):
        try:
            with ZipFile(stream) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                check_unpacked_size(stream.seek(0, io.SEEK_END), unpacked, most)
                # The sizes are the archive's own word. A member that is longer fails its checksum.
                is_damaged = archive.testzip() is not None
        except TooLarge:
            raise
        except Exception:  # Each kind of compression has errors of its own.
            is_damaged = True
        if is_damaged:
            raise BadInput("The file is damaged, or has a password.")
    stream.seek(0)


def check_nesting(json_file: Path) -> None:
    with json_file.open("rb") as stream:
        if nests_too_deeply(stream):
            raise BadInput(f"The file is {limits.TOO_DEEP}.")


def nests_too_deeply(json: BinaryIO, chunk_bytes: int = limits.MIB) -> bool:
    """Counts the brackets outside strings, since depth is what would bring a parser down."""
    depth, in_string, escape = 0, 0, b""
    while chunk := json.read(chunk_bytes):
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
