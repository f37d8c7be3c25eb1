// Kinds of work that samplers get wrong. Each times itself with its thread's CPU clock.
// A line of input names a scenario and its milliseconds or rounds; the answer is JSON.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Split;

static unsafe class Program
{
    const MethodImplOptions Separate = MethodImplOptions.NoInlining;
    const MethodImplOptions Optimised = Separate | MethodImplOptions.AggressiveOptimization;
    static readonly Dictionary<string, double> Spent = new();
    static readonly object[] Kept = new object[1024];
    static readonly byte[] From = new byte[1 << 16], To = new byte[1 << 16];
    static long sink;

    [DllImport("libc")] static extern int clock_gettime(int clock, long* time);
    [DllImport("libc")] static extern int getrusage(int who, long* usage);
    [DllImport("libc")] static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> order);

    static double ThreadMs()
    {
        long* time = stackalloc long[2];
        clock_gettime(3, time);
        return time[0] * 1e3 + time[1] / 1e6;
    }

    static double ProcessUserMs()
    {
        long* usage = stackalloc long[18];
        getrusage(0, usage);
        return usage[0] * 1e3 + usage[1] / 1e3;
    }

    [MethodImpl(Separate)]
    static void TightLoop()
    {
        long x = sink | 1;
        for (int i = 0; i < 1_000_000; i++) x = x * 31 + (x >> 7) + (x ^ i) * 17; // #tight-cold
        for (int i = 0; i < 3_000_000; i++) x = x * 31 + (x >> 7) + (x ^ i) * 17; // #tight-hot
        sink = x;
    }

    // The JIT gives neither of these two a frame pointer.
    [MethodImpl(Optimised)]
    static long SmallLeaf(long x) => (x * 31 + (x >> 7)) * (x | 5) * (x | 9) * (x | 3);

    [MethodImpl(Optimised)]
    static long SmallCaller(long x) => SmallLeaf(x) + 1;

    [MethodImpl(Separate)]
    static void SmallCalls()
    {
        long x = sink;
        for (int i = 0; i < 1_500_000; i++) x = SmallCaller(x);
        sink = x;
    }

    [MethodImpl(Separate)]
    static void Copying()
    {
        for (int i = 0; i < 2_500; i++) From.AsSpan().CopyTo(To);
    }

    [MethodImpl(Separate)]
    static void Allocating()
    {
        for (int i = 0; i < 300_000; i++) Kept[i & 1023] = new byte[64 + (i & 63)];
    }

    static void Time(Action work)
    {
        double start = ThreadMs();
        work();
        string name = work.Method.Name;
        Spent[name] = Spent.GetValueOrDefault(name) + ThreadMs() - start;
    }

    static readonly Action[] AllPhases = { TightLoop, SmallCalls, Copying, Allocating };

    static void Phases(double ms)
    {
        for (double end = ThreadMs() + ms; ThreadMs() < end;)
            foreach (var phase in AllPhases) Time(phase);
    }

    static void Rounds(int count)
    {
        for (int i = 0; i < count; i++)
            foreach (var phase in AllPhases) Time(phase);
    }

    // Called once, so that it runs as OSR code.
    [MethodImpl(Separate)]
    static void LongLoop(double ms)
    {
        double end = ThreadMs() + ms;
        for (long i = 0; (i & 0xfffff) != 0 || ThreadMs() < end; i++) sink = sink * 31 + i;
    }

    [MethodImpl(Separate)]
    static void CallsLongLoop(double ms) => LongLoop(ms);

    // Its frames are so large that the copy of the stack holds only a few.
    [MethodImpl(Separate)]
    static int Descend(int depth, double ms)
    {
        Span<byte> room = stackalloc byte[1000];
        if (depth > 1) return Descend(depth - 1, ms) + room[depth % 1000];
        for (double end = ThreadMs() + ms; ThreadMs() < end;) TightLoop();
        return 0;
    }

    [UnmanagedCallersOnly]
    static int Order(int* a, int* b) => a->CompareTo(*b);

    [MethodImpl(Separate)]
    static void Sorting(double ms)
    {
        var items = new int[20_000];
        for (double end = ThreadMs() + ms; ThreadMs() < end;)
        {
            for (int i = 0; i < items.Length; i++) items[i] = i * 7919 % 10007;
            fixed (int* first = items) qsort(first, (nuint)items.Length, sizeof(int), &Order);
        }
    }

    [MethodImpl(Separate)]
    static void CallingLibrary(double ms)
    {
        var spin = (delegate* unmanaged<void>)NativeLibrary.GetExport(NativeLibrary.Load(Environment.GetEnvironmentVariable("SPLIT_LIBRARY")), "spin");
        for (double end = ThreadMs() + ms; ThreadMs() < end;) spin();
    }

    static void CallingSystem(double ms)
    {
        using var zeros = File.OpenRead("/dev/zero");
        for (double end = ThreadMs() + ms; ThreadMs() < end;) zeros.ReadExactly(To);
    }

    static void OnNewThread(double ms)
    {
        var thread = new Thread(() => Descend(1, ms)) { Name = "late worker" };
        thread.Start();
        thread.Join();
    }

    static void Main()
    {
        for (int i = 0; i < 20; i++) Allocating(); // The heap's pages cost system time only at first.
        Console.WriteLine("ready");
        while (Console.ReadLine()?.Split(' ') is [var scenario, var length])
        {
            double ms = int.Parse(length);
            if (scenario == "phases") Phases(ms);
            if (scenario == "rounds") Rounds(int.Parse(length));
            if (scenario == "library") CallingLibrary(ms);
            if (scenario == "system") CallingSystem(ms);
            if (scenario == "osr") CallsLongLoop(ms);
            if (scenario == "deep") Descend(60, ms);
            if (scenario == "too-deep") Descend(300, ms);
            if (scenario == "sorting") Sorting(ms);
            if (scenario == "thread") OnNewThread(ms);
            Spent["user"] = ProcessUserMs();
            var pairs = Spent.Select(pair => string.Create(CultureInfo.InvariantCulture, $"\"{pair.Key}\":{pair.Value}"));
            Console.WriteLine("{" + string.Join(",", pairs) + "}");
        }
    }
}
