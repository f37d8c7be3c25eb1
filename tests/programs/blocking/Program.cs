// Prints "ready", then does what each line of its input says, and answers with the milliseconds that it measured.
//   waits     Six threads each wait for 400 ms, in six ways.
//   starve    More work items block on a task than the pool has threads.
//   healthy   Work items await a timer.
//   pingpong  Two threads wake each other 100,000 times.
//   phases    That, then a thread computes for 5 s. It answers with the CPU time of each.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static readonly ConcurrentDictionary<string, long> measured = new();
    static readonly object gate = new();

    static void Main()
    {
        Waits(1); // So that nothing is compiled during a measured wait.
        Console.WriteLine("ready");
        while (Console.ReadLine() is { } command)
        {
            if (command == "waits") Waits(400);
            if (command == "starve") Starve();
            if (command == "healthy") Task.WaitAll(Enumerable.Range(0, 50).Select(_ => Task.Run(Pause)).ToArray());
            if (command == "pingpong") PingPong(100_000);
            if (command == "phases") Phases();
            Console.WriteLine("{" + string.Join(",", measured.Select(each => $"\"{each.Key}\":{each.Value}")) + "}");
        }
    }

    static void Waits(int ms)
    {
        using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
        socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        var threads = new[] { "sleep", "semaphore", "task", "lock", "socket", "event" }
            .Select(kind => new Thread(() => Wait(kind, ms, socket))).ToList();
        lock (gate)
        {
            threads.ForEach(thread => thread.Start());
            foreach (var thread in threads) thread.Join();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Wait(string kind, int ms, Socket socket)
    {
        var before = UnblockedMs();
        var clock = Stopwatch.StartNew();
        if (kind == "sleep") Thread.Sleep(ms); // #sleep
        if (kind == "semaphore") new SemaphoreSlim(0).Wait(ms); // #semaphore
        if (kind == "task") new TaskCompletionSource().Task.Wait(ms); // #task
        if (kind == "lock") Monitor.TryEnter(gate, ms); // #lock
        if (kind == "socket") socket.Poll(ms * 1000, SelectMode.SelectRead); // #socket
        if (kind == "event") new AutoResetEvent(false).WaitOne(ms); // #event
        measured[kind] = clock.ElapsedMilliseconds + 1;
        measured[kind + "-unblocked"] = UnblockedMs() - before;
    }

    // The kernel's own account of how long this thread has run, or waited for a core.
    static long UnblockedMs() =>
        File.ReadAllText("/proc/thread-self/schedstat").Split(' ').Take(2).Sum(long.Parse) / 1_000_000;

    static async Task Pause()
    {
        for (int i = 0; i < 5; i++) await Task.Delay(100);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Block(Task<int> answer)
    {
        return answer.Result + 1; // #sync-over-async
    }

    static void Starve()
    {
        var answer = new TaskCompletionSource<int>();
        int enough = Math.Max(ThreadPool.ThreadCount, Environment.ProcessorCount) * 2 + 4;
        var items = Enumerable.Range(0, enough * 10).Select(_ => Task.Run(() => Block(answer.Task))).ToArray();
        while (ThreadPool.ThreadCount < enough) Thread.Sleep(10);
        Thread.Sleep(1000);
        answer.SetResult(1);
        Task.WaitAll(items);
        measured["items"] = items.Length;
        measured["threads"] = enough;
    }

    static long CpuMs() => (long)Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds;

    static void Phases()
    {
        var start = CpuMs();
        PingPong(100_000);
        measured["switching"] = CpuMs() - start;
        Compute(Stopwatch.StartNew());
        measured["computing"] = CpuMs() - start - measured["switching"];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Compute(Stopwatch clock)
    {
        while (clock.ElapsedMilliseconds < 5000) Thread.SpinWait(1000);
    }

    static void PingPong(int count)
    {
        AutoResetEvent ping = new(false), pong = new(false);
        new Thread(() =>
        {
            for (int i = 0; i < count; i++) if (ping.WaitOne()) pong.Set();
        }).Start();
        var clock = Stopwatch.StartNew();
        for (int i = 0; i < count; i++) if (ping.Set()) pong.WaitOne();
        measured["pingpong"] = clock.ElapsedMilliseconds;
    }
}
