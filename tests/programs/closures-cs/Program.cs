// Closures of every kind that the compiler numbers. A test rebuilds it with the "edit:" comments made code.
using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

static class Program
{
    //edit: [MethodImpl(MethodImplOptions.NoInlining)]
    //edit: static long Unused() => 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Spin(long steps)
    {
        long hash = steps;
        for (long i = 0; i < steps; i++) hash = (hash ^ (hash >> 7)) * 6364136223846793005L + 1;
        return hash;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Call(Func<long, long> work) => work(100_000) + 1;

    static async Task<long> Settle()
    {
        await Task.CompletedTask;
        return Spin(500_000) + 1;
    }

    static long Run(long scale)
    {
        long sum = 0;
        //edit: sum += Call(n => Spin(6 * n) + 1);
        sum += Call(n => Spin(20 * n) + 1);
        sum += Call(n => Spin(2 * n) + 1);
        sum += Call(n => Spin(scale * n) + 1);
        [MethodImpl(MethodImplOptions.NoInlining)]
        static long Local() => Spin(400_000) + 1;
        return sum + Local() + Settle().Result;
    }

    static void Main()
    {
        for (int round = 0; round < 150; round++) Run(8);
    }
}
