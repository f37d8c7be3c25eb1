// A fixed batch of mixed work: arithmetic, memory, sorting, hashing and text.
// Pricing takes about 30% of the time, and the argument scales its work alone: 120 is 20% slower.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text;

namespace Calibration;

static class Program
{
    const long Multiplier = 6364136223846793005L;
    static readonly int[] Links = new int[1 << 18];
    static readonly int[] Scores = new int[2_000];
    static readonly Dictionary<int, int> Stock = new();

    static void Main(string[] args)
    {
        int pricingPercent = int.Parse(args[0]);
        for (int i = 0; i < Links.Length; i++)
            Links[i] = (i * 40_505 + 1) & (Links.Length - 1);
        var random = new Random(1);
        long sum = 0;
        for (int round = 0; round < 200; round++)
        {
            // Rounds differ in length, so that they do not keep step with the sampler.
            int size = random.Next(50, 151);
            sum += Pricing(sum, size * 100 * pricingPercent);
            sum += Checksum(sum, size * 4_000);
            sum += (long)Forecast(size * 1_500);
            sum += Route(size * 550);
            sum += Rank(random, size / 25);
            sum += Restock(size * 500);
            sum += Describe(size * 100);
        }
        Console.WriteLine(sum);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Pricing(long hash, int steps)
    {
        for (int i = 0; i < steps; i++)
            hash = (hash ^ (hash >> 7)) * Multiplier + 1;
        return hash;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Checksum(long hash, int steps)
    {
        for (int i = 0; i < steps; i++)
            hash = (hash ^ (hash >> 9)) * Multiplier + 3;
        return hash;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Forecast(int steps)
    {
        double level = 1;
        for (int i = 0; i < steps; i++)
            level = Math.Sqrt(level + 3);
        return level;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Route(int steps)
    {
        int at = 0;
        for (int i = 0; i < steps; i++)
            at = Links[at];
        return at;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Rank(Random random, int times)
    {
        for (int time = 0; time < times; time++)
        {
            for (int i = 0; i < Scores.Length; i++)
                Scores[i] = random.Next();
            Array.Sort(Scores);
        }
        return Scores[0];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Restock(int steps)
    {
        for (int i = 0; i < steps; i++)
            Stock[i * 31 % 5_000] = i;
        return Stock.Count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Describe(int items)
    {
        var text = new StringBuilder();
        for (int i = 0; i < items; i++)
            text.Append("item ").Append(i).Append('\n');
        return text.ToString().Length;
    }
}
