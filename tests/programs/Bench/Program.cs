// A fixed amount of work. A copy of the build in a folder called "new" renders every page twice.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static object page;

    static void Main()
    {
        bool isNew = AppContext.BaseDirectory.EndsWith("/new/");
        long sum = 0;
        for (int round = 0; round < 300; round++)
        {
            sum += Render(round);
            if (isNew)
                sum += Render(round); // #twice
            sum += Hash(sum, 100_000);
        }
        Console.WriteLine(sum);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Render(long seed)
    {
        for (int i = 0; i < 200; i++)
            page = new byte[2_000];
        return Hash(seed, 100_000);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Hash(long hash, int steps)
    {
        for (int i = 0; i < steps; i++)
            hash = (hash ^ (hash >> 7)) * 6364136223846793005L + 1;
        return hash;
    }
}
