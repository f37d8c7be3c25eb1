using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

// Obeys the commands in its arguments, then those on standard input, and answers each with one line.
static class Flight
{
    static readonly List<byte[]> hoard = new();
    static readonly List<Thread> workers = new();
    static volatile bool stopping;
    static long thrown;
    static object kept;

    static void Main(string[] args)
    {
        Console.WriteLine("ready");
        foreach (string command in args) Console.WriteLine(Obey(command.Split(' ')));
        while (Console.In.ReadLine() is string line) Console.WriteLine(Obey(line.Split(' ')));
    }

    static object Obey(string[] words)
    {
        int.TryParse(words[^1], out int number);
        switch (words[0])
        {
            case "first": First(number); break;
            case "second": Second(number); break;
            case "sleep": Thread.Sleep(number); break;
            case "hoard": Hoard(number); break;
            case "pause": return Pause(number);
            case "common": ThrowNumbered(); break;
            case "rare": ThrowRare(); break;
            case "count": Start(() => { ThrowNumbered(); if (number > 0) Thread.Sleep(number); }); break;
            case "threads": Start(() => { RunThread(ThrowNumbered); Thread.Sleep(number); }); break;
            case "silent-threads": Start(() => { RunThread(() => { }); Thread.Sleep(number); }); break;
            case "waiting-threads": for (int i = 0; i < number; i++) RunWaitingThread(); break;
            case "work": Start(() => { Work(); if (number > 0) Thread.Sleep(number); }); break;
            case "rounds": for (int i = 0; i < number; i++) { Work(); ThrowNumbered(); RunThread(ThrowNumbered); } break;
            case "stop": stopping = true; workers.ForEach(worker => worker.Join()); return thrown;
            case "crash": Crash(); break; // #call-crash
            case "crash-async": CrashLater().GetAwaiter().GetResult(); break;
            case "linger": AppDomain.CurrentDomain.UnhandledException += (_, _) => Thread.Sleep(number); break;
            case "fail-fast": Environment.FailFast("planted"); break;
            case "exit": Environment.Exit(number); break;
        }
        return "done";
    }

    static void Start(Action step)
    {
        workers.Add(new Thread(() => { while (!stopping) step(); }) { IsBackground = true });
        workers[^1].Start();
    }

    // These two use so many milliseconds of CPU time, however busy the machine is.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong First(int milliseconds) => Burn(milliseconds) + 1; // #first

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Second(int milliseconds) => Burn(milliseconds) + 2; // #second

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Burn(int milliseconds)
    {
        static double Used() => Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds;
        ulong state = 1;
        for (double end = Used() + milliseconds; Used() < end;)
            for (int i = 0; i < 5_000_000; i++) state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15; // #burn
        return state;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work()
    {
        var words = Enumerable.Range(0, 2000).Select(i => (i * 7919 % 1009).ToString("x"));
        kept = words.GroupBy(word => word).OrderBy(group => group.Key).ToDictionary(group => group.Key, group => group.Count());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hoard(int megabytes)
    {
        for (int i = 0; i < megabytes; i++)
        {
            hoard.Add(new byte[1 << 20]); // #hoard
            Array.Fill(hoard[^1], (byte)1);
        }
    }

    // Collects a chain of so many million objects, and answers with the milliseconds that it took.
    static long Pause(int millions)
    {
        bool hasRegion = GC.TryStartNoGCRegion(millions * 40_000_000L);
        for (int i = 0; i < millions * 1_000_000; i++) kept = new Tuple<object>(kept);
        if (hasRegion) GC.EndNoGCRegion();
        var clock = Stopwatch.StartNew();
        GC.Collect();
        return clock.ElapsedMilliseconds;
    }

    // The messages count from 1, so a gap or a repeat shows.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThrowNumbered()
    {
        try { throw new TimeoutException(Interlocked.Increment(ref thrown).ToString()); } // #numbered
        catch (TimeoutException) { }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThrowRare()
    {
        try { throw new RareTimeoutException(); } catch (RareTimeoutException) { } // #rare
    }

    static void RunThread(ThreadStart work)
    {
        var thread = new Thread(work);
        thread.Start();
        thread.Join();
    }

    // It waits for a lock once.
    static void RunWaitingThread()
    {
        object gate = new();
        var thread = new Thread(() => { lock (gate) { } });
        lock (gate)
        {
            thread.Start();
            while (!thread.ThreadState.HasFlag(System.Threading.ThreadState.WaitSleepJoin)) Thread.Yield();
        }
        thread.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Crash() => throw new InvalidOperationException("the ledger is closed"); // #crash

    static async Task CrashLater()
    {
        await Task.Yield();
        Crash();
    }
}

class RareTimeoutException : Exception { }
