// Causes collections of every kind, then prints what the runtime itself counted, as JSON.
using System;
using System.Threading;

var kept = new Link[400_000];
var workers = new Thread[2];
for (int i = 0; i < workers.Length; i++)
{
    int first = i;
    workers[i] = new Thread(() => Churn(kept, first, workers.Length));
    workers[i].Start();
}
foreach (var worker in workers) worker.Join();
GC.Collect(1);
GC.Collect();
Console.WriteLine(
    $"{{\"counts\": [{GC.CollectionCount(0)}, {GC.CollectionCount(1)}, {GC.CollectionCount(2)}], " +
    $"\"pause_ms\": {GC.GetTotalPauseDuration().TotalMilliseconds}, " +
    $"\"allocated\": {GC.GetTotalAllocatedBytes(true)}, " +
    $"\"heap_bytes\": {GC.GetGCMemoryInfo().HeapSizeBytes}}}");
GC.KeepAlive(kept);

static void Churn(Link[] kept, int first, int step)
{
    for (int round = 0; round < 6; round++)
    {
        for (int i = first; i < kept.Length; i += step)
        {
            kept[i] = new Link { Payload = new byte[64] };
            if (i % 20_000 == 0) kept[i].Payload = new byte[300_000];
        }
        if (first == 0 && round % 2 == 1) GC.Collect(2, GCCollectionMode.Forced, blocking: false);
    }
}

sealed class Link
{
    public byte[] Payload;
}
