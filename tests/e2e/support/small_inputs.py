"""Inputs of a few kilobytes that reach most of the program, as seeds for fuzzing and the like."""

import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

from .gc_events import GcWriter
from .request_writer import SplitWriter, activity
from .trace_writer import utf16
from .trace_writer_v6 import TEXT, VARUINT, TraceWriter6, row

SESSION, LIST, ARRAY, CASE = 0x10, 0x20, 0x30, 0x40
TYPES = {
    SESSION: ("Shop.Session", 0, ()),
    LIST: ("System.Collections.Generic.List`1[Shop.Session]", 0, (SESSION,)),
    ARRAY: ("Shop.Session[]", 8, (SESSION,)),
    CASE: ("Microsoft.FSharp.Collections.FSharpList`1[Shop.Stage+Paid]", 0, (SESSION,)),
}


def add_heap_walk(trace, ms, sessions, types=TYPES):
    """A static list whose array holds the sessions, each of which holds a cell of a linked list."""

    def bulk(event_id, head, entries):
        trace.event(ms, event_id, head + b"".join(entries))

    def numbered(event_id, entries):
        bulk(event_id, trace.pack("2IH", 0, len(entries), 0), entries)

    owners = [0x2000 + 0x100 * i for i in range(sessions)]
    objects = [(0x1000, 32, LIST, [0x1100]), (0x1100, 24 + 8 * sessions, ARRAY, owners)]
    for owner in owners:
        next_cell = [owner + 0x180] if owner != owners[-1] else []
        objects += [(owner, 128, SESSION, [owner + 0x80]), (owner + 0x80, 32, CASE, next_cell)]

    trace.start(ms, round(ms), 2, reason=1)
    described = [
        trace.pack("2Q2IB", type_id, 1, 0x02000000 + type_id // 8, flags, 18)
        + utf16(name)
        + trace.pack(f"I{len(arguments)}Q", len(arguments), *arguments)
        for type_id, (name, flags, arguments) in types.items()
    ]
    bulk(15, trace.pack("IH", len(types), 0), described)
    bulk(38, trace.pack("IQH", 1, 1, 0), [trace.pack("3QI", 1, 0x1000, LIST, 0) + utf16("all@6")])
    numbered(16, [trace.pack("PBIP", owners[0], kind, 0, 2) for kind in (0, 2)])
    numbered(17, [trace.pack("3P", owners[0], owners[-1] + 0x80, 3)])
    numbered(18, [trace.pack("P3Q", *facts, len(held)) for *facts, held in objects])
    numbered(19, [trace.pack("PI", target, 0) for *_, held in objects for target in held])
    trace.end(ms + 1, round(ms), 2)


def heap_walks(path, counts=(2, 12, 22), **options):
    trace = GcWriter(compressed=True, **options)
    trace.module(0, "Shop.dll")
    for number, sessions in enumerate(counts, 1):
        add_heap_walk(trace, 100 * number, sessions)
    return trace.save(path)


def busy_trace(path, **options):
    """Samples, allocations, collections, an exception and a lock wait, in three methods."""
    trace = GcWriter(**options)
    trace.module(0, "Shop.dll")
    for number, name in enumerate(("Shop.Program.Main", "Shop.Cart.Total", "Shop.Cart.Price"), 1):
        trace.method(0, 0x1000 * number, 0x100, name)
    stacks = [(0x3010, 0x2010, 0x1010), (0x2020, 0x1010), (0x9000, 0x1020)]
    for ms in range(1, 7):
        trace.sample(ms, stacks[ms % 3])
        trace.sample(ms + 0.01, stacks[0], thread=2, managed=ms > 3)
    trace.tick(7, 100_000, "Shop.Session", 128, stack=stacks[0])
    trace.collect(8, 1, 1, sizes=(1, 2, 3, 4))
    thrown = utf16("System.Exception") + utf16("no") + trace.pack("PI2H", 0x3010, 0, 16, 0)
    trace.event(10, 80, thrown, version=1, stack=stacks[0])
    trace.event(11, 81, bytes(3), version=1, stack=stacks[1])
    trace.event(12, 91, trace.pack("BHd", 0, 0, 1e6), version=1)
    trace.sequence_point(13)
    return trace.save(path)


def kernel_trace(path, **options):
    """Version 6: kernel samples in a native library and a method, and an event with labels."""
    trace = TraceWriter6(**options, HardwareThreadCount=2, ExpectedCPUSamplingRate=10**6)
    trace.thread((100, 1), "main")
    trace.system(0, 0, 100, "Shop", "")
    trace.system(0, 5, 1, '{"type": "ELF", "build_id": "ab", "p_vaddr": "0x0"}', "")
    trace.system(0, 3, 1, 0x1000, 0x2000, 0, "libshop.so", 1)
    trace.system(0, 3, 2, 0x2000, 0x3000, 0, "Shop.dll", 0)
    trace.system(0, 4, 1, 1, 0x1000, 0x1100, "_ZN4shop5priceEi")
    trace.system(0, 4, 2, 2, 0x2000, 0x2100, "void [Shop] Shop.Cart::Total(int32)[OptimizedTier1]")
    for ms in range(1, 6):
        trace.cpu(ms, (0x1010, 0x2010, 0x5000)[ms % 2 :], thread=(100, 1 + ms // 4))
    labels = trace.labels((1, bytes(16)))
    fields = {"Count": VARUINT, "Name": TEXT}
    trace.event(6, "Shop", 1, "Sold", fields, b"\5" + row(b"tea"), labels=labels)
    trace.remove_thread((100, 2))
    trace.sequence_point(7, flags=3)
    return trace.save(path)


def process_reply(path):
    texts = ("dotnet Shop.dll", "Linux", "x64", "Shop", "10.0.1+abc")
    payload = bytes(24) + b"".join(struct.pack("<I", len(text) + 1) + utf16(text) for text in texts)
    path.write_bytes(
        b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20 + len(payload), 255, 0, 0) + payload
    )


def request_captures(path):
    """A trace and the capture of its requests, in one file."""
    writer = SplitWriter()
    writer.module(0, "/app/Shop.dll")
    writer.method(0, 0x1000, 0x100, "Shop.Orders.Get")
    for number in (1, 2):
        of, start, task = activity(1, number), 20 * number, 10 * number
        writer.trace.sample(start + 0.5, [0x1010])
        writer.trace.work_item(number, start - 5, 9, start - 1, 1)
        writer.start(start, of, f"/orders/{number}")
        writer.route(start, of, f"[id, {number}]")
        for depth in (0, number):
            writer.begin_wait(start + 0.5, of, task + depth, task + depth + 1, [0x1010])
        writer.run(start, start + 1, of)
        writer.end_wait(start + 5, task)
        writer.begin_wait(start + 6, of, task + 5, 0, [0x1020], blocks=True)
        writer.end_wait(start + 7, task + 5)
        writer.command(start + 7, start + 8, (1, number), "SELECT 'a'")
        writer.query(start + 8, of, "SELECT 1")
        writer.end_wait(start + 8, task + number)
        writer.run(start + 5, start + 9, of)
        writer.status(start + 9, of, 200)
        writer.stop(start + 9, of)
    folder = writer.save(path)
    files = [folder / "trace.nettrace", folder / "requests.nettrace"]
    path.write_bytes(b"".join(file.read_bytes() for file in files))
    shutil.rmtree(folder)


def write_all(folder, tracelift):
    folder.mkdir(parents=True, exist_ok=True)
    busy = busy_trace(folder / "busy.nettrace", compressed=True)
    busy_trace(folder / "busy-32.nettrace", pointer_size=4, hertz=10**7)
    walks = heap_walks(folder / "walks.nettrace")
    heap_walks(folder / "walk-32.nettrace", (3,), pointer_size=4)
    kernel_trace(folder / "kernel.nettrace")
    kernel_trace(folder / "kernel-plain.nettrace", compressed=False)
    request_captures(folder / "orders.requests")
    process_reply(folder / "process.reply")
    (folder / "comparison.json").write_text(
        '{"format": "tracelift-comparison", "format_version": 1, "error_share": 0.5, "options":'
        ' [{"name": "threshold", "value": "10%"}, {"name": "include-jit", "value": null}]}'
    )
    for words in (
        [tracelift, "convert", busy.name, "-o", "cpu.pb.gz"],
        [tracelift, "convert", busy.name, "-m", "alloc", "-o", "alloc.pb.gz"],
        [tracelift, "convert", walks.name, "-o", "heap.gcdump"],
        ["zstd", "-f", busy.name],
        ["tar", "czf", "both.tar.gz", "--mtime=@0", "--numeric-owner", busy.name, walks.name],
    ):
        subprocess.run(words, cwd=folder, capture_output=True, check=True)
    with zipfile.ZipFile(folder / "both.zip", "w") as archive:
        for path in (folder / "busy.nettrace.zst", walks):
            archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return folder


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), sys.argv[2])
