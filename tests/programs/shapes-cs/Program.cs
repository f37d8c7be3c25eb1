using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Shapes;

public sealed class Shelf<T> // #class
{
    // Not the class Shelf, and not "class Shelf" either.
    public sealed class Entry // #nested-class
    {
        public int Get() => 1; // #nested-first-line
    }

    public int Count() => 0; // #class-first-line
}

public sealed class Crate
{
    public sealed class Entry // #namesake-class
    {
        public int Get() => 2;
    }
}

public sealed class Courier // #async-class
{
    public async System.Threading.Tasks.Task Deliver()
    {
        await System.Threading.Tasks.Task.Yield();
    }
}

file sealed class Label // #file-class
{
    public int Get() => 3;
}

public static class Lambdas
{
    public static Func<int, int> Tax(int rate)
    {
        return cents => // #long-closure
        {
            // Not a statement, and neither is the next line.
            int tax;
            tax = cents * rate;
            return tax;
        };
    }
}

public static class AsyncLambdas
{
    public static Func<System.Threading.Tasks.Task> Pause(int ms)
    {
        GC.KeepAlive(Console.Out);
        return async () => // #async-closure
        {
            await System.Threading.Tasks.Task.Delay(ms);
        };
    }
}

public static class Program
{
    static readonly List<object> Kept = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail()
    {
        throw new TimeoutException(); // #throw
    }

    // Compiled with optimisations, `text` stays on the evaluation stack while Fail() runs.
    static int Pending()
    {
        var text = new System.Text.StringBuilder();
        Fail(); // #merged-call
        return text.Length;
    }

    static void Throw()
    {
        for (int i = 0; i < 7; i++)
            try { Pending(); } catch (TimeoutException) { }
        for (int i = 0; i < 3; i++)
            try { Package.Tool.Refuse(); } catch (NotSupportedException) { } // #call-package
    }

    static void Keep(int n)
    {
        Kept.Add(new Shelf<int>());
        Kept.Add(new Shelf<int>.Entry());
        Kept.Add(new Crate.Entry());
        Kept.Add(new Parts.Bolt()); // #no-points
        Kept.Add(new Package.Tool());
        Func<int> next = () => n + 1; // #closure
        Kept.Add(next);
        Kept.AddRange([new Courier(), new Label(), Lambdas.Tax(n), AsyncLambdas.Pause(n)]);
    }

    // Throws ten times. Then each line of input makes a thousand more of each type.
    public static void Main()
    {
        Throw();
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
        {
            for (int n = 0; n < 1000; n++) Keep(n);
            Console.WriteLine(Kept.Count);
        }
    }
}
