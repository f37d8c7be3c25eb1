"""Writes small nettrace files event by event, for cases that no runtime produces on demand."""

import struct

RUNTIME = "Microsoft-Windows-DotNETRuntime"
RUNDOWN = RUNTIME + "Rundown"
SAMPLER = "Microsoft-DotNETCore-SampleProfiler"
START_TICKS = 10**12


def utf16(text):
    return text.encode("utf-16-le", "surrogatepass") + b"\0\0"


def varint(number):
    rest = number >> 7
    return bytes([number & 127 | 128]) + varint(rest) if rest else bytes([number])


def _object_start(name, version):
    return b"\5\5\1" + struct.pack("<3I", version, version, len(name)) + name.encode() + b"\6"


class TraceWriter:
    """Events are stored in the order of the calls. Times are milliseconds since the start."""

    def __init__(
        self,
        pointer_size=8,
        process_id=100,
        *,
        version=4,
        compressed=False,
        hertz=10**9,
        started=0,
        late_ms=0,
    ):
        """`started` is the millisecond on the wall clock, which tells one session from another.

        It starts `late_ms` after the others, but the times of its events count from their start.
        """
        self.pointer_size, self._compressed, self._hertz = pointer_size, compressed, hertz
        self._types, self._sequence_numbers, self._stack_count = {}, {}, 0
        self._bytes = bytearray(
            b"Nettrace\x14\0\0\0!FastSerialization.1" + _object_start("Trace", version)
        )
        self._bytes += struct.pack(
            "<8H2q", 2024, 1, 1, 1, 0, 0, 0, started, self._ticks(late_ms), hertz
        )
        self._bytes += struct.pack("<4I", pointer_size, process_id, 2, 10**6) + b"\6"

    def pack(self, layout, *values):
        """struct.pack, little-endian, with P for a pointer."""
        return struct.pack(
            "<" + layout.replace("P", "I" if self.pointer_size == 4 else "Q"), *values
        )

    def _block(self, name, content):
        self._bytes += _object_start(name, 2) + struct.pack("<I", len(content))
        self._bytes += bytes(-len(self._bytes) % 4) + content + b"\6"

    def _record(
        self,
        block,
        payload,
        type_id=0,
        number=0,
        thread=0,
        stack_id=0,
        ticks=START_TICKS,
        activity=b"",
    ):
        if self._compressed:
            numbers = (
                type_id,
                (number - 1) % 2**32,
                thread,
                0,
                thread,
                stack_id,
                ticks,
            )
            header = (b"\x9f" if activity else b"\x8f") + b"".join(map(varint, numbers))
            record = header + activity + varint(len(payload)) + payload
            self._block(block, struct.pack("<2H2Q", 20, 1, ticks, ticks) + record)
            return
        header = struct.pack(
            "<2I2Q2IQ32s", type_id, number, thread, thread, 0, stack_id, ticks, activity
        )
        header += struct.pack("<I", len(payload))
        record = header + payload + bytes(-len(payload) % 4)
        self._block(block, struct.pack("<2H2QI", 20, 0, ticks, ticks, len(record)) + record)

    def _ticks(self, ms):
        return START_TICKS + round(ms * self._hertz / 1000)

    def event(
        self,
        ms,
        event_id,
        payload=b"",
        *,
        version=0,
        provider=RUNTIME,
        thread=1,
        stack=(),
        name="",
        fields=bytes(4),
        activity=b"",
    ):
        """`stack` is addresses, leaf first. `fields` describes the payload, as metadata does."""
        key = (provider, event_id, version, name, fields)
        if key not in self._types:
            self._types[key] = len(self._types) + 1
            metadata = self.pack("I", self._types[key]) + utf16(provider) + self.pack("I", event_id)
            self._record(
                "MetadataBlock", metadata + utf16(name) + self.pack("Q2I", 0, version, 4) + fields
            )
        if stack:
            self._stack_count += 1
            addresses = self.pack(f"{len(stack)}P", *stack)
            self._block(
                "StackBlock", self.pack("3I", self._stack_count, 1, len(addresses)) + addresses
            )
        number = self._sequence_numbers[thread] = self._sequence_numbers.get(thread, 0) + 1
        stack_id = self._stack_count if stack else 0
        self._record(
            "EventBlock",
            payload,
            self._types[key],
            number,
            thread,
            stack_id,
            self._ticks(ms),
            activity,
        )

    def method(
        self, ms, start, size, name, *, thread=1, change="load", module=1, signature="void  ()"
    ):
        """Compiled code, named Namespace.Type.Method. Its start address is its id too."""
        type_name, _, method_name = name.rpartition(".")
        names = utf16(type_name) + utf16(method_name) + utf16(signature)
        self.event(
            ms,
            143 if change == "load" else 144,
            self.pack("3Q3I", start, module, start, size, 0x06000001, 8) + names + bytes(2),
            version=1,
            provider=RUNDOWN if change == "rundown" else RUNTIME,
            thread=thread,
        )

    def module(self, ms, path, module=1, *, change="load"):
        payload = self.pack("2Q2I", module, 1, 0, 0) + utf16(path) + utf16("") + bytes(2)
        event_id = {"load": 152, "unload": 153, "rundown": 154}[change]
        self.event(
            ms, event_id, payload, version=1, provider=RUNDOWN if change == "rundown" else RUNTIME
        )

    def lose(self, count, thread=1):
        """Uses up sequence numbers, as a full buffer does. A negative count starts them again."""
        self._sequence_numbers[thread] = self._sequence_numbers.get(thread, 0) + count

    def sample(self, ms, stack, *, thread=1, managed=True):
        self.event(
            ms, 0, self.pack("I", 2 if managed else 1), provider=SAMPLER, thread=thread, stack=stack
        )

    def sequence_point(self, ms):
        self._stack_count = 0
        threads = [self.pack("QI", *entry) for entry in self._sequence_numbers.items()]
        self._block("SPBlock", self.pack("QI", self._ticks(ms), len(threads)) + b"".join(threads))

    def save(self, path):
        path.write_bytes(self._bytes + b"\1")
        return path
