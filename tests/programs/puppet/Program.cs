using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

// Obeys the commands in its arguments, then those on standard input, and answers each with one line.
static class Puppet
{
    static Link chain;
    static readonly List<Latecomer> latecomers = new();
    static PosixSignalRegistration registration;
    static int interrupts;
    static object garbage;

    static void Main(string[] args)
    {
        Console.WriteLine("ready");
        foreach (string command in args) Console.WriteLine(Obey(command.Split(' ')));
        while (Console.In.ReadLine() is string line) Console.WriteLine(Obey(line.Split(' ')));
    }

    static object Obey(string[] words)
    {
        int.TryParse(words[^1], out int number);
        switch (words[0])
        {
            case "pid": return Environment.ProcessId;
            case "env": return Environment.GetEnvironmentVariable(words[1]) ?? "unset";
            case "spin": Spin(number); break; // #call-spin
            case "sleep": Thread.Sleep(number); break;
            case "grow": for (int i = 0; i < number; i++) chain = new Link { Next = chain }; break;
            case "late": AddLatecomers(number); break;
            case "alloc": Allocate(number); break;
            case "churn": new Thread(() => { for (; ; ) garbage = new byte[1000]; }) { IsBackground = true }.Start(); break;
            case "throw": for (int i = 0; i < number; i++) Fail(); break;
            case "lock": WaitForLock(); break;
            case "event": for (int i = 0; i < number; i++) PuppetEvents.Log.Tug(i); break;
            case "threads": for (int i = 0; i < number; i++) RunThread(); break;
            case "burn": Burn(number); break;
            case "stride": Stride(number); break;
            case "activity": new ActivitySource(words[1]).StartActivity("Tug")?.Stop(); break;
            case "child": return RunChild(string.Join(' ', words[1..]));
            case "interrupts": return CountInterrupts();
            case "exit": Environment.Exit(number); break;
        }
        return "done";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ulong Spin(int milliseconds)
    {
        ulong state = 1;
        for (long end = Environment.TickCount64 + milliseconds; Environment.TickCount64 < end;)
            for (int i = 0; i < 200_000; i++) state = (state ^ (state >> 29)) * 0x9E3779B97F4A7C15; // #spin
        return state;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AddLatecomers(int count)
    {
        for (int i = 0; i < count; i++) latecomers.Add(new Latecomer());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Allocate(int kilobytes)
    {
        for (int i = 0; i < kilobytes; i++) garbage = new byte[1000];
        GC.Collect();
    }

    // Spins for that much CPU time, however busy the machine is.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Burn(int milliseconds)
    {
        static double Used() => Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds;
        for (double end = Used() + milliseconds; Used() < end;) Spin(20);
    }

    // With their headers, the arrays take 768 and 256 bytes.
    static void Stride(int rounds)
    {
        for (int i = 0; i < rounds; i++)
        {
            garbage = new byte[744];
            garbage = new long[29];
        }
    }

    static void RunThread()
    {
        var thread = new Thread(() => { });
        thread.Start();
        thread.Join();
    }

    static void Fail()
    {
        try { throw new TimeoutException(); } catch (TimeoutException) { }
    }

    static void WaitForLock()
    {
        var gate = new object();
        var waiter = new Thread(() => { lock (gate) { } });
        lock (gate)
        {
            waiter.Start();
            while ((waiter.ThreadState & System.Threading.ThreadState.WaitSleepJoin) == 0) Thread.Sleep(1);
            Thread.Sleep(30);
        }
        waiter.Join();
    }

    static string RunChild(string command)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath) { RedirectStandardOutput = true };
        start.ArgumentList.Add(typeof(Puppet).Assembly.Location);
        start.ArgumentList.Add(command);
        start.ArgumentList.Add("exit 7");
        using var child = Process.Start(start);
        child.WaitForExit();
        return $"child exited with {child.ExitCode}";
    }

    // From the first call on, Ctrl-C is counted and no longer ends the program.
    static int CountInterrupts()
    {
        registration ??= PosixSignalRegistration.Create(PosixSignal.SIGINT, signal =>
        {
            signal.Cancel = true;
            Console.WriteLine($"interrupt {Interlocked.Increment(ref interrupts)}");
        });
        return interrupts;
    }
}

class Link
{
    public Link Next;
}

class Latecomer
{
    public long Payload = 1;
}

[EventSource(Name = "Puppet-Évents")]
class PuppetEvents : EventSource
{
    public static readonly PuppetEvents Log = new();

    [Event(1, Level = EventLevel.Verbose)]
    public void Tug(int number) => WriteEvent(1, number);
}
