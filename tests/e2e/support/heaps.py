"""Heap graphs with known answers, written as heap walks or .gcdump files."""

import struct
from dataclasses import dataclass, field

from support.trace_writer import TraceWriter, utf16

STACK, FINALIZER, HANDLE = 0, 1, 2
WEAK = 2


@dataclass
class Heap:
    """Objects are numbered from 0. A type is a name, or (name, token) to tell two apart."""

    objects: list = field(default_factory=list)  # (type, size, children)
    statics: list = field(default_factory=list)  # (field, object)
    roots: list = field(default_factory=list)  # (object, kind, flags)
    dependents: list = field(default_factory=list)  # (key, value)
    addresses: list | None = None
    handle: int = 0x800  # Of every dependent.

    def add(self, type_name, size=24, children=(), *, static=None, root=None, flags=0):
        number = len(self.objects)
        self.objects.append((type_name, size, list(children)))
        if static:
            self.statics.append((static, number))
        if root is not None:
            self.roots.append((number, root, flags))
        return number

    def many(self, count, type_name, size=24):
        return [self.add(type_name, size) for _ in range(count)]

    def address(self, number):
        return self.addresses[number] if self.addresses else 0x10000 + 24 * number


def type_id(type_name):
    return int.from_bytes(repr(type_name).encode(), "little") % (2**61 - 1)


def type_entry(writer, type_name):
    name, token = type_name if isinstance(type_name, tuple) else (type_name, 2)
    head = writer.pack(
        "2Q2IB", type_id(type_name), 1, 0x02000000 + token, 8 * name.endswith("[]"), 0
    )
    return head + utf16(name) + bytes(4)


def walk_events(writer, heap, names=True, batch=50):
    """The (id, payload) of each event between the collection's start and end."""
    pack, at = writer.pack, heap.address
    if heap.statics:
        entries = [pack("3QI", 0, at(n), 0, 0) + utf16(name) for name, n in heap.statics]
        yield 38, pack("IQH", len(entries), 0, 0) + b"".join(entries)
    for type_name in dict.fromkeys(entry[0] for entry in heap.objects) if names else ():
        yield 15, pack("IH", 1, 0) + type_entry(writer, type_name)
    streams = {
        16: [pack("PBIP", at(n), kind, flags, 0) for n, kind, flags in heap.roots],
        17: [pack("3P", at(key), at(value), heap.handle) for key, value in heap.dependents],
        18: [
            pack("P3Q", at(n), size, type_id(t), len(to))
            for n, (t, size, to) in enumerate(heap.objects)
        ],
        19: [pack("PI", at(child), 0) for _, _, children in heap.objects for child in children],
    }
    for event_id, entries in streams.items():
        for index, start in enumerate(range(0, len(entries), batch)):
            part = entries[start : start + batch]
            yield event_id, pack("2IH", index, len(part), 0) + b"".join(part)


def add_walk(writer, ms, heap, *, names=True, lose=None, ends=True, gc_thread=1, collection=(2, 1)):
    """`lose` is (id, n): the nth event with that id is dropped, as by a full buffer.

    `collection` is the generation and the reason, by default a full one that was induced.
    """
    writer.event(ms, 1, writer.pack("4IHQ", 1, *collection, 0, 0, 0), version=2, thread=gc_thread)
    seen = {}
    for event_id, payload in walk_events(writer, heap, names):
        seen[event_id] = seen.get(event_id, -1) + 1
        if lose == (event_id, seen[event_id]):
            writer.lose(1)
        else:
            writer.event(ms + 1, event_id, payload)
    if ends:
        writer.event(ms + 2, 2, writer.pack("2IH", 1, 2, 0), version=1, thread=gc_thread)


def write_walks(path, *heaps, start=0, pointer_size=8, process_id=100, **options):
    writer = TraceWriter(pointer_size, process_id)
    for index, heap in enumerate(heaps):
        add_walk(writer, start + 10 * index, heap, **options)
    writer.module(start + 10 * len(heaps), "/app/Shop.dll", change="rundown")
    return writer.save(path)


def _string(text):
    units = text.encode("utf-16-le")
    characters = "".join(map(chr, struct.unpack(f"<{len(units) // 2}H", units)))
    return struct.pack("<i", len(characters)) + characters.encode("utf-8", "surrogatepass")


def _number(value):
    groups = [value & 127]
    while not -64 <= value < 64:
        value >>= 7
        groups.append(value & 127 | 128)
    return bytes(reversed(groups))


def _begin(name, version, oldest_reader=0):
    return b"\4\4\1" + struct.pack("<2i", version, oldest_reader) + _string(name) + b"\6"


def _segments():
    first = _begin("GCHeapDumpSegment", 1) + bytes(56) + b"\6"
    second = b"\4\2" + bytes(4) + bytes(56) + b"\x0a" + bytes(4) + b"\6"
    return _begin("DotNetHeapInfo", 0) + struct.pack("<qi", 0, 2) + first + second + b"\6"


def write_gcdump(
    path, heap, *, multipliers=None, version=10, native=False, undefined=0, log="log", time=0
):
    """As PerfView writes one. `undefined` adds nodes that were referred to and never described."""
    count = len(heap.objects)
    groups = [(f"[static var Shop.Cart.{name}]", 0, [n]) for name, n in heap.statics]
    groups.append(("[local vars]", 0, [n for n, kind, _ in heap.roots if kind == STACK]))
    groups.append(("[Dependent Handles]", 0, [value for _, value in heap.dependents]))
    nodes = [*heap.objects, *groups, ("[.NET Roots]", 0, range(count, count + len(groups)))]
    types = list(dict.fromkeys(["UNDEFINED", *(node[0] for node in nodes)]))
    blob, offsets = bytearray(2), []
    for index, (name, size, children) in enumerate(nodes):
        offsets.append(len(blob))
        numbers = (types.index(name) * 2 + 1, size, len(children), *(c - index for c in children))
        blob += b"".join(map(_number, numbers))

    total = struct.pack("<i", len(nodes) + undefined)
    out = _string("!FastSerialization.1") + _begin("GCHeapDump", version, 8)
    out += _begin("Graphs.MemoryGraph", 1, int(native))
    out += struct.pack("<q2i", sum(node[1] for node in nodes), len(nodes) - 1, len(types))
    for name in types:
        module = "System.Private.CoreLib" if name.startswith("System.") else "Shop"
        out += _string(name) + bytes(4) + _string(rf"C:\app\{module}.dll")
    out += total + struct.pack(f"<{len(nodes)}I", *offsets) + bytes(4 * undefined)
    out += struct.pack("<i", len(blob)) + blob
    if native:
        module = _begin("Module", 0) + _string("a.dll") + bytes(20) + _string("a.pdb") + bytes(20)
        out += struct.pack("<3i", 0, 1, 7) + module + b"\6" + _string("") + b"\6"
    out += total + struct.pack(f"<{count}Q", *map(heap.address, range(count)))
    out += bytes(8 * (len(nodes) - count + undefined)) + b"\x08\1\6"
    out += b"\1" + struct.pack("<2f", 1, 1) + _begin("JSHeapInfo", 0) + b"\6" + _segments()
    out += _string(log) + struct.pack("<q", time) + _string("") * 2 + bytes(20)
    factors = [multipliers.get(name, 1) for name in types] if multipliers else []
    out += struct.pack(f"<i{len(factors)}f", len(factors), *factors) + b"\6\6"
    path.write_bytes(out + struct.pack("<3I", 0, len(out), len(out) + 4))
    return path


def by_name(rows):
    return {row["name"]: row for row in rows}


def warning_codes(result):
    return [warning["code"] for warning in result["warnings"]]
