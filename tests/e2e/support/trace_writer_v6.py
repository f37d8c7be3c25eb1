"""Writes nettrace version 6 block by block, as its specification and `collect-linux` lay it out."""

import struct

from support.trace_writer import START_TICKS, varint

VARUINT, TEXT = b"\x15", b"\x13\x17"
SYSTEM_EVENTS = {
    0: ("ExistingProcess", {"NamespaceId": VARUINT, "Name": TEXT, "NamespaceName": TEXT}),
    3: (
        "ProcessMapping",
        dict.fromkeys(["Id", "StartAddress", "EndAddress", "FileOffset"], VARUINT)
        | {"FileName": TEXT, "MetadataId": VARUINT},
    ),
    4: (
        "ProcessSymbol",
        dict.fromkeys(["Id", "MappingId", "StartAddress", "EndAddress"], VARUINT) | {"Name": TEXT},
    ),
    5: ("ProcessMappingMetadata", {"Id": VARUINT, "SymbolMetadata": TEXT, "VersionMetadata": TEXT}),
}


def string(text):
    return varint(len(text.encode())) + text.encode()


def row(content):
    return struct.pack("<H", len(content)) + content


def describe(fields):
    """Field descriptions, from a dict of names and encoded types."""
    rows = (row(string(name) + kind) for name, kind in fields.items())
    return struct.pack("<H", len(fields)) + b"".join(rows)


class TraceWriter6:
    """Times are milliseconds since the start. A thread is (process id, thread id)."""

    def __init__(self, *, compressed=True, **header):
        self._compressed = compressed
        self._types, self._threads, self._numbers = {}, {}, {}
        self._stacks = self._label_lists = self._last_index = 0
        self.bytes = bytearray(b"Nettrace" + struct.pack("<3I", 0, 6, 3))
        start = struct.pack(
            "<8H2q2I", 2024, 1, 1, 1, 0, 0, 0, 0, START_TICKS, 10**9, 8, len(header)
        )
        self.block(1, start + b"".join(string(k) + string(str(v)) for k, v in header.items()))

    def block(self, kind, content):
        self.bytes += struct.pack("<I", kind << 24 | len(content)) + content

    def thread(self, thread, name=None):
        if name or thread not in self._threads:
            self._last_index += 1
            self._threads[thread] = self._last_index
            info = b"\2" + varint(thread[0]) + b"\3" + varint(thread[1])
            info += (
                b"\4" + string("key") + string("value") + (b"\1" + string(name) if name else b"")
            )
            self.block(6, row(varint(self._last_index) + info))
        return self._threads[thread]

    def labels(self, *entries):
        """One list of (kind, encoded value). Returns its index."""
        self._label_lists += 1
        *first, (kind, value) = entries
        encoded = b"".join(bytes([k]) + v for k, v in [*first, (kind | 0x80, value)])
        self.block(8, struct.pack("<2I", self._label_lists, 1) + encoded)
        return self._label_lists

    def _type(self, *key):
        if key not in self._types:
            provider, event_id, name, fields, options = key
            self._types[key] = len(self._types) + 1
            start = varint(self._types[key]) + string(provider) + varint(event_id) + string(name)
            self.block(3, row(b"new") + row(start + fields + row(options) + b"later"))
        return self._types[key]

    def event(
        self,
        ms,
        provider,
        event_id,
        name,
        fields=None,
        payload=b"",
        *,
        thread=(100, 1),
        stack=(),
        options=b"",
        labels=0,
    ):
        kind = self._type(provider, event_id, name, describe(fields or {}), options)
        index, ticks, stack_id = self.thread(thread), START_TICKS + round(ms * 10**6), 0
        if stack:
            stack_id = self._stacks = self._stacks + 1
            self.block(5, struct.pack(f"<3I{len(stack)}Q", stack_id, 1, 8 * len(stack), *stack))
        number = self.lose(1, thread)
        if self._compressed:
            numbers = (kind, number - 1, index, 0, index, stack_id, ticks, labels, len(payload))
            header = b"\xdf" + b"".join(map(varint, numbers))
        else:
            numbers = (kind, number, index, index, 0, stack_id, ticks, labels, len(payload))
            header = struct.pack("<3I2Q2IQ2I", 48 + len(payload), *numbers)
        self.block(2, struct.pack("<2H2Q4x", 24, self._compressed, ticks, ticks) + header + payload)

    def system(self, ms, event_id, *values, process=100):
        payload = b"".join(row(v.encode()) if isinstance(v, str) else varint(v) for v in values)
        self.event(
            ms, "Universal.System", event_id, *SYSTEM_EVENTS[event_id], payload, thread=(process, 0)
        )

    def cpu(self, ms, stack, *, thread=(100, 1), weight=1):
        fields = {"Value": VARUINT}
        self.event(
            ms, "Universal.Events", 1, "cpu", fields, varint(weight), thread=thread, stack=stack
        )

    def lose(self, count, thread=(100, 1)):
        index = self.thread(thread)
        self._numbers[index] = self._numbers.get(index, 0) + count
        return self._numbers[index]

    def remove_thread(self, thread):
        index = self._threads.pop(thread)
        self.block(7, varint(index) + varint(self._numbers.pop(index)))

    def sequence_point(self, ms, flags=0):
        entries = [varint(index) + varint(number) for index, number in self._numbers.items()]
        start = struct.pack("<Q2I", START_TICKS + round(ms * 10**6), flags, len(entries))
        self.block(4, start + b"".join(entries))
        self._stacks = self._label_lists = 0
        if flags & 1:
            self._threads, self._numbers, self._last_index = {}, {}, 0
        if flags & 2:
            self._types = {}

    def save(self, path):
        path.write_bytes(self.bytes + bytes(4))
        return path
