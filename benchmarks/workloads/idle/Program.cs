// A quiet service: many threads that wait, and work for a moment now and then.
// It runs until standard input closes.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Idle;

static class Program
{
    static readonly SemaphoreSlim NeverReleased = new(0);
    static readonly ManualResetEvent NeverSet = new(false);
    static long total;

    static void Main(string[] args)
    {
        int threads = args.Length > 0 ? int.Parse(args[0]) : 100;
        for (int i = 0; i < threads; i++)
        {
            int id = i;
            new Thread(() => Serve(id)) { Name = $"worker {id}", IsBackground = true }.Start();
        }
        Console.WriteLine("ready");
        Console.In.ReadToEnd();
    }

    static void Serve(int id)
    {
        var random = new Random(id);
        while (true)
        {
            Wait(id, random.Next(200, 800));
            Interlocked.Add(ref total, Handle(random.Next(200_000, 800_000)));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Wait(int id, int milliseconds)
    {
        switch (id % 3)
        {
            case 0: Thread.Sleep(milliseconds); break;
            case 1: NeverReleased.Wait(milliseconds); break;
            default: NeverSet.WaitOne(milliseconds); break;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Handle(int rounds)
    {
        long hash = 17;
        for (int i = 0; i < rounds; i++)
            hash = (hash * 31) ^ i;
        return hash;
    }
}
