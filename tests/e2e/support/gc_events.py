"""The runtime's GC and allocation events, for a TraceWriter."""

from .trace_writer import TraceWriter, utf16

OTHER, FOR_GC, FOR_BACKGROUND = 0, 1, 6
BLOCKING, BACKGROUND, FOREGROUND = range(3)


class GcWriter(TraceWriter):
    def suspend(self, ms, reason=FOR_GC, thread=1):
        self.event(ms, 9, self.pack("2IH", reason, 0, 0), version=1, thread=thread)

    def restart(self, ms, thread=1):
        self.event(ms, 7, bytes(2), version=1, thread=thread)
        self.event(ms + 0.01, 3, bytes(2), version=1, thread=thread)

    def start(self, ms, number, generation, kind=BLOCKING, reason=0, thread=1):
        self.event(
            ms,
            1,
            self.pack("4IHQ", number, generation, reason, kind, 0, 0),
            version=2,
            thread=thread,
        )

    def end(self, ms, number, generation, sizes=(0, 0, 0, 0), thread=1):
        """`sizes` are those of the three generations and the large object heap."""
        self.event(ms, 2, self.pack("2IH", number, generation, 0), version=1, thread=thread)
        totals = b"".join(self.pack("2Q", size, 1) for size in sizes) + bytes(30)
        self.event(ms, 4, totals, version=1, thread=thread)

    def history(self, ms, before, after=(0, 0, 0, 0), thread=1):
        areas = b"".join(
            self.pack("10P", old, 0, 0, new, *[0] * 6)
            for old, new in zip(before, after, strict=True)
        )
        plan = self.pack("H6P6IPI", *[0] * 14, len(before))
        self.event(ms, 204, plan + areas, version=3, thread=thread)

    def collect(self, ms, pause, number, generation=0, sizes=(0, 0, 0, 0)):
        self.suspend(ms)
        self.start(ms, number, generation)
        self.end(ms + pause, number, generation, sizes)
        self.restart(ms + pause)

    def tick(self, ms, amount, type_name, object_size=None, **options):
        """Without `object_size` it is an older runtime's."""
        payload = self.pack("2IHQP", 0, 0, 0, amount, 1) + utf16(type_name) + self.pack("IP", 0, 1)
        if object_size is not None:
            payload += self.pack("Q", object_size)
        self.event(ms, 10, payload, version=3 if object_size is None else 4, **options)

    def sampled(self, ms, type_name, object_size, **options):
        payload = self.pack("IHP", 0, 0, 1) + utf16(type_name) + self.pack("P2Q", 1, object_size, 0)
        self.event(ms, 303, payload, **options)
