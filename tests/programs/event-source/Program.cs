// Writes EventSource events with known values of every field type, in both of EventSource's formats.
using System;
using System.Collections.Generic;
using System.Diagnostics.Tracing;

var id = new Guid("01234567-89ab-cdef-0123-456789abcdef");
var when = new DateTime(2024, 2, 29, 13, 14, 15, 678, DateTimeKind.Utc);

using var plain = new Plain();
plain.Integers(-1, 2, -3, 4, -5, 6, long.MinValue, ulong.MaxValue);
plain.Others(true, 'é', 1.5f, 0.1 + 0.2, id, when, Colour.Blue);
plain.Text("=a,\"b\"\u001b[31m\n𝄞", "");
plain.Nothing();
plain.Blob(7, new byte[] { 1, 2, 255 });

using var rich = new Rich();
rich.Arrays(new[] { 1, -2, 3 }, Array.Empty<long>(), new byte[] { 4, 5 }, "end");
rich.Flags(true, false, "seven");
rich.Pairs("first", new Dictionary<string, string> { ["a"] = "1", ["b"] = "2" });
rich.Write("Nested", new { Order = new { Id = 12, Buyer = new { Name = "Ann", Known = true } }, Total = 2.5 });
rich.Write("Money", new { Price = 19.75m, When = when, Id = id });

enum Colour { Red, Green, Blue }

[EventSource(Name = "Test-Plain")]
sealed class Plain : EventSource
{
    [Event(1)]
    public void Integers(sbyte a, byte b, short c, ushort d, int e, uint f, long g, ulong h) =>
        WriteEvent(1, a, b, c, d, e, f, g, h);

    [Event(2)]
    public void Others(bool flag, char letter, float single, double number, Guid id, DateTime when, Colour colour) =>
        WriteEvent(2, flag, letter, single, number, id, when, colour);

    [Event(3)]
    public void Text(string hostile, string empty) => WriteEvent(3, hostile, empty);

    [Event(4)]
    public void Nothing() => WriteEvent(4);

    [Event(5)]
    public void Blob(long key, byte[] bytes) => WriteEvent(5, key, bytes);
}

[EventSource(Name = "Test-Rich")]
sealed class Rich : EventSource
{
    public Rich() : base(EventSourceSettings.EtwSelfDescribingEventFormat) { }

    [Event(1)]
    public void Arrays(int[] numbers, long[] none, byte[] bytes, string last) =>
        WriteEvent(1, new object[] { numbers, none, bytes, last });

    [Event(2)]
    public void Flags(bool yes, bool no, string last) => WriteEvent(2, new object[] { yes, no, last });

    [Event(3)]
    public void Pairs(string name, IEnumerable<KeyValuePair<string, string>> pairs) =>
        WriteEvent(3, new object[] { name, pairs });
}
