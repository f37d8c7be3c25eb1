using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

class Receipt
{
    public readonly byte[] Text = new byte[200];
}

// Spends its time in Hash, and keeps every receipt.
// Usage: hoarder SECONDS [throw | EXIT_CODE]
static class Hoarder
{
    static readonly List<Receipt> receipts = new();

    // Under Wine the runtime can stop a loop for a sample only where it calls native code.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Hash(ulong state)
    {
        for (int round = 0; round < 200; round++)
        {
            for (int i = 0; i < 20_000; i++) state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15;
            state += (ulong)Stopwatch.GetTimestamp();
        }
        return state;
    }

    static int Main(string[] args)
    {
        Console.WriteLine("ready");
        ulong state = 1;
        for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < double.Parse(args[0]);)
        {
            state = Hash(state);
            while (receipts.Count < clock.ElapsedMilliseconds * 2) receipts.Add(new Receipt()); // #leak
            Thread.Sleep(10);
        }
        Console.WriteLine("done " + string.Join("|", args));
        string ending = args.Length > 1 ? args[1] : "0";
        return ending == "throw" ? throw new InvalidOperationException("planted") : int.Parse(ending);
    }
}
