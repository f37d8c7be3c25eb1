"""How two outputs of one command differ. A key that only the new JSON has is no difference."""

import gzip
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass

from harness.outputs import Output

PAGE_DATA = b'<script id="data" type="application/json">'
ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    place: str
    old: object
    new: object

    def __str__(self) -> str:
        return f"{self.place}: {self.old!r:.200} became {self.new!r:.200}"


def _parse(data: bytes) -> object:
    """JSON, JSON lines or a page's data as values, other text as lines, and the rest as bytes."""
    if data.startswith(b"\x1f\x8b"):
        return gzip.decompress(data)
    if PAGE_DATA in data:
        data = data.partition(PAGE_DATA)[2].partition(b"</script")[0]
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data
    for candidate in (text, "[" + ",".join(text.strip().split("\n")) + "]"):
        try:
            return json.loads(candidate)
        except json.JSONDecodeError:
            continue
    return text.split("\n")


def _compare(place: str, old: object, new: object) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from _compare(f"{place}.{key}", value, new.get(key, ABSENT))
    elif isinstance(old, list) and isinstance(new, list):
        yield from _compare(f"{place}.length", len(old), len(new))
        # One row out of place shifts all the rest, so only the first that differs is reported.
        for index, pair in enumerate(itertools.zip_longest(old, new, fillvalue=ABSENT)):
            if found := list(_compare(f"{place}[{index}]", *pair)):
                yield from found
                return
    elif isinstance(old, bytes) and isinstance(new, bytes):
        pairs = enumerate(itertools.zip_longest(old, new))
        at = next(index for index, (before, after) in pairs if before != after)
        yield Difference(f"{place}.bytes[{at}]", old[at : at + 40], new[at : at + 40])
    else:
        yield Difference(place, old, new)


def differences(old: Output, new: Output) -> Iterator[Difference]:
    if old.status != new.status:
        yield Difference("exit status", old.status, new.status)
    elif old.stdout != new.stdout:
        yield from _compare("output", _parse(old.stdout), _parse(new.stdout))
