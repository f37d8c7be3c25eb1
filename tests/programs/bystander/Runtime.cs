using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

static class Scheduling
{
    static readonly SemaphoreSlim Ticks = new(0, int.MaxValue);
    static Timer lasting;

    public static string Wait()
    {
        lasting ??= new Timer(_ => Ticks.Release(), null, 0, 5);
        while (Ticks.Wait(0)) { }
        using var timeout = new CancellationTokenSource(1);
        var clock = Stopwatch.StartNew();
        Thread.Sleep(10);
        return $"slept {clock.ElapsedMilliseconds >= 9}, ticked {Ticks.Wait(Program.Patience)}, "
            + $"timed out {timeout.Token.WaitHandle.WaitOne(Program.Patience)}";
    }

    public static string Contend()
    {
        var gate = new object();
        int sum = 0, caught = 0;
        Parallel.For(0, 1000, number =>
        {
            lock (gate) sum += number;
            try
            {
                if (number % 100 == 0) throw new TimeoutException();
            }
            catch (TimeoutException)
            {
                Interlocked.Increment(ref caught);
            }
        });
        return $"sum {sum}, caught {caught}";
    }
}

static class Memory
{
    // These make a heap walk last long enough for the recorder to be killed in it.
    static readonly int[][] Kept = Enumerable.Range(0, 50_000).Select(number => new[] { number }).ToArray();
    static int finalized;

    sealed class Mortal
    {
        ~Mortal() => Interlocked.Increment(ref finalized);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Abandon() => new(new Mortal());

    public static string Collect()
    {
        finalized = 0;
        var abandoned = Abandon();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        return $"finalized {finalized}, alive {abandoned.IsAlive}, kept {Kept.Sum(item => (long)item[0])}";
    }
}

// Unloaded plugins that have a static can crash the runtime in a heap walk.
static class Plugins
{
    static string first;

    public static string RunOnce() => first ??= $"sum {Enumerable.Range(0, 5).Sum(_ => Run())}";

    public static string RunAgain() => $"answer {Run()}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Run()
    {
        var context = new AssemblyLoadContext(name: null, isCollectible: true);
        var assembly = context.LoadFromAssemblyPath(typeof(Plugins).Assembly.Location);
        object answer = assembly.GetType(nameof(Plugin)).GetMethod(nameof(Plugin.Run)).Invoke(null, null);
        context.Unload();
        return (int)answer;
    }
}

public static class Plugin
{
    public static object State;

    public static int Run()
    {
        State = new object();
        return 42;
    }
}
