// native-aot SECONDS: work under names that NativeAOT mangles, and a list of 1,000 objects.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Shop.Orders;

class Upload
{
    public byte[] Data = new byte[100];
}

struct Cheap;

static class Work
{
    static readonly List<Upload> uploads = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Hot(ulong h)
    {
        for (int i = 0; i < 3_000_000; i++) h = (h ^ h >> 29) * 0x9E3779B97F4A7C15;
        return h;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Mix<T>(ulong h)
    {
        for (int i = 0; i < 1_000_000; i++) h = (h ^ h >> 25) * 0x9E3779B97F4A7C15;
        return h;
    }

    static void Main(string[] args)
    {
        for (int i = 0; i < 1000; i++) uploads.Add(new Upload());
        ulong h = 1;
        for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < double.Parse(args[0]);)
        {
            h = Mix<Cheap>(Hot(h));
        }
        Console.WriteLine(h + (ulong)uploads.Count);
    }
}
