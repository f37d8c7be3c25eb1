"""Writes the events of requests, as ASP.NET Core and the task library do."""

from .trace_writer import TraceWriter, utf16

HOSTING = "Microsoft.AspNetCore.Hosting"
TASKS = "System.Threading.Tasks.TplEventSource"
BRIDGE = "Microsoft-Diagnostics-DiagnosticSource"
FRAMEWORK = "System.Diagnostics.Eventing.FrameworkEventSource"
NO_ACTIVITY = bytes(16)
BRIDGE_EVENTS = {"Event": 2, "ActivityStart": 11, "ActivityStop": 12}


def activity(*path):
    """The id of the activity with that path of numbers."""
    nibbles = []
    for number in path:
        if number <= 10:
            nibbles.append(number)
            continue
        size = (number.bit_length() + 7) // 8
        if len(nibbles) % 2:
            nibbles.append(11 + size)
        elif number < 4096:
            nibbles += [12, number >> 8]
            number &= 255
        else:
            nibbles += [11 + size, 0]
        for byte in number.to_bytes(size, "little"):
            nibbles += [byte >> 4, byte & 15]
    return bytes.fromhex("".join(f"{nibble:x}" for nibble in nibbles).ljust(32, "0"))


class RequestWriter(TraceWriter):
    def switch(self, ms, to=NO_ACTIVITY, *, thread=1):
        self.event(ms, 25, to, provider=TASKS, thread=thread)

    def run(self, start, end, of, *, thread=1):
        self.switch(start, of, thread=thread)
        self.switch(end, thread=thread)

    def start(self, ms, of, path, *, thread=1):
        self.event(ms, 3, utf16("GET") + utf16(path), provider=HOSTING, thread=thread, activity=of)

    def stop(self, ms, of, *, thread=1):
        self.event(ms, 4, provider=HOSTING, thread=thread, activity=of)

    def begin_wait(self, ms, of, task, waiter, stack, *, thread=1, blocks=False):
        payload = self.pack("5I", 1, 0, task, 1 if blocks else 2, waiter)
        self.event(ms, 10, payload, provider=TASKS, thread=thread, activity=of, stack=stack)

    def end_wait(self, ms, task, *, thread=1):
        self.event(ms, 11, self.pack("3I", 1, 0, task), provider=TASKS, thread=thread)

    def bridged(self, ms, of, name, arguments, *, source="Source", kind="Event", thread=1):
        pairs = b"".join(utf16(key) + utf16(str(value)) for key, value in arguments.items())
        payload = utf16(source) + utf16(name) + self.pack("H", len(arguments)) + pairs
        self.event(
            ms, BRIDGE_EVENTS[kind], payload, provider=BRIDGE, name=kind, thread=thread, activity=of
        )

    def route(self, ms, of, values):
        self.bridged(ms, of, "Microsoft.AspNetCore.Routing.EndpointMatched", {"*Enumerate": values})

    def status(self, ms, of, status):
        self.bridged(ms, of, "Microsoft.AspNetCore.Hosting.EndRequest", {"StatusCode": status})

    def query(self, ms, of, text, *, took=0.1):
        name = "Microsoft.EntityFrameworkCore.Database.Command.CommandExecuted"
        self.bridged(ms, of, name, {"CommandText": text, "Ticks": round(took * 10**4)})

    def command(self, start, end, of, text):
        """As Npgsql reports it: the stop is outside the command's own activity."""
        self.event(
            start,
            160,
            utf16(text),
            provider="Npgsql.Sql",
            name="CommandStart",
            activity=activity(*of, 9),
        )
        self.event(end, 161, provider="Npgsql.Sql", name="CommandStop", activity=activity(*of))

    def work_item(self, item, enqueued, enqueuer, dequeued, worker):
        self.event(enqueued, 30, self.pack("q", item), provider=FRAMEWORK, thread=enqueuer)
        self.event(dequeued, 31, self.pack("q", item), provider=FRAMEWORK, thread=worker)


class SplitWriter(RequestWriter):
    """As `record --requests` does from .NET 9: only the trace has the stacks of waits."""

    def __init__(self):
        super().__init__(late_ms=2, started=2)
        self.trace = RequestWriter()
        self.method, self.module = self.trace.method, self.trace.module

    def begin_wait(self, ms, of, task, waiter, stack, **options):
        self.trace.begin_wait(ms, of, task, waiter, stack, **options)
        super().begin_wait(ms, of, task, waiter, (), **options)

    def save(self, path):
        folder = path.with_suffix(".trace")
        folder.mkdir(exist_ok=True)
        self.trace.save(folder / "trace.nettrace")
        super().save(folder / "requests.nettrace")
        return folder
