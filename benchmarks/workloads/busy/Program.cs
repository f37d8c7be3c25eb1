// Many busy threads with deep, ever-changing stacks. It runs until standard input closes.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Busy;

static class Program
{
    // On Linux this lowers the priority of the calling thread alone. Without it, 200 workers starve
    // the runtime's tracing threads on a small machine, and a tracer cannot even attach.
    [DllImport("libc", EntryPoint = "nice")]
    static extern int LowerPriority(int steps);

    static void Main(string[] args)
    {
        int threads = args.Length > 0 ? int.Parse(args[0]) : 200;
        using var allStarted = new ManualResetEventSlim();
        for (int i = 0; i < threads; i++)
        {
            var walker = new Walker((ulong)i + 1);
            var thread = new Thread(() =>
            {
                _ = LowerPriority(19);
                allStarted.Wait();
                walker.Run();
            });
            thread.Name = $"worker {i}";
            thread.IsBackground = true;
            thread.Start();
        }
        Console.WriteLine("ready");
        allStarted.Set();
        Console.In.ReadToEnd();
    }
}

// Takes a new random route, 40 to 55 calls deep, through eight methods for every piece of work.
sealed class Walker(ulong seed)
{
    ulong state = seed * 0x9E3779B97F4A7C15;

    public ulong Total { get; private set; }

    public void Run()
    {
        while (true)
            Total += Step(40 + (int)(Next() % 16));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    ulong Next()
    {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        return state;
    }

    delegate ulong Stage(Walker walker, int depth);

    static readonly Stage[] Stages = [Parse, Validate, Plan, Fetch, Join, Sort, Format, Send];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    ulong Step(int depth) => depth == 0 ? Work() : Stages[Next() % 8](this, depth - 1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    ulong Work()
    {
        ulong sum = 0;
        for (int i = 0; i < 20_000; i++)
            sum += Next();
        return sum;
    }

    // The additions keep these calls from becoming jumps, which would leave no frame.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Parse(Walker walker, int depth) => walker.Step(depth) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Validate(Walker walker, int depth) => walker.Step(depth) + 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Plan(Walker walker, int depth) => walker.Step(depth) + 3;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Fetch(Walker walker, int depth) => walker.Step(depth) + 4;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Join(Walker walker, int depth) => walker.Step(depth) + 5;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Sort(Walker walker, int depth) => walker.Step(depth) + 6;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Format(Walker walker, int depth) => walker.Step(depth) + 7;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Send(Walker walker, int depth) => walker.Step(depth) + 8;
}
