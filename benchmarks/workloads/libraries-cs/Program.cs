// WORKLOAD ROUNDS VARIANT DOSE: a fixed amount of work on NuGet libraries.
// The variant is a regression or a harmless refactoring. DOSE is how often a round repeats the regression.
// It prints the CPU time of its rounds, by which the suite chooses the dose.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    static readonly object Gate = new();
    static readonly object[] Recent = new object[64];
    static string variant;
    static int extra;
    static long visits;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static double ThreadSeconds()
    {
        var time = new long[2];
        clock_gettime(3, time);
        return time[0] + time[1] / 1e9;
    }

    static void Main(string[] args)
    {
        var workload = (IWorkload)Activator.CreateInstance(Type.GetType(args[0], true, ignoreCase: true));
        (int rounds, variant, double dose) = (int.Parse(args[1]), args[2], double.Parse(args[3]));
        var seconds = new double[2];
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            // A negative dose is a pilot run: every other round has the regression, and the two kinds are timed.
            extra = dose < 0 ? round % 2 * (int)-dose : (int)((round + 1) * dose) - (int)(round * dose);
            double start = dose < 0 ? ThreadSeconds() : 0;
            sum += Round(workload);
            if (dose < 0 && round > 20) seconds[round % 2] += ThreadSeconds() - start;
        }
        Console.WriteLine($"{seconds[0]} {seconds[1]} {sum}");
    }

    static int Extra(string regression) => variant == regression ? extra : 0;

    static long Round(IWorkload workload)
    {
        var items = variant == "extracted" ? Load(workload) : workload.Read();
        for (int i = 0; i < Extra("twice"); i++)
            items = workload.Read(); // #twice
        for (int i = 0, count = items.Count; i < Extra("spread"); i++)
            items.AddRange(items.GetRange(0, count / 4));
        string text = workload.Write(items)[..200]; // #spread
        Remember(text, 4 + 40 * Extra("alloc")); // #alloc
        Visit(50 + 500 * Extra("lock")); // #lock
        int passes = 40 + 20 * Extra("hot");
        return variant == "renamed" ? Digest(text, passes) : Checksum(text, passes); // #hot
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static List<Item> Load(IWorkload workload) => workload.Read() ?? [];

    static void Remember(string text, int copies)
    {
        for (int i = 0; i < copies; i++)
            Recent[i % Recent.Length] = (text + i).ToCharArray();
    }

    static void Visit(int times)
    {
        for (int i = 0; i < times; i++)
            lock (Gate) visits++;
    }

    static long Checksum(string text, int passes)
    {
        long hash = 0;
        for (int pass = 0; pass < passes; pass++)
            foreach (char letter in text) hash = (hash ^ letter) * 1099511628211;
        return hash;
    }

    static long Digest(string text, int passes)
    {
        long hash = 0;
        for (int pass = 0; pass < passes; pass++)
            foreach (char letter in text) hash = (hash ^ letter) * 1099511628211;
        return hash;
    }
}
