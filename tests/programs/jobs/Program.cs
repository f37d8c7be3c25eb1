// A worker without HTTP. Prints "ready"; each line of its input is a number of jobs to do, which it answers with "done".
// A job is an Activity that awaits for 60 ms inside a second one, and then blocks for 30 ms.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

static class Program
{
    static readonly ActivitySource source = new("Mail");

    static void Main()
    {
        Send().Wait();
        Console.WriteLine("ready");
        while (Console.ReadLine() is { } count)
        {
            for (int i = 0; i < int.Parse(count); i++) Task.Run(Send).Wait();
            Console.WriteLine("done");
        }
    }

    static async Task Send()
    {
        using var job = source.StartActivity("Send");
        job?.SetTag("password", "hunter2");
        await Render();
        Deliver();
    }

    static async Task Render()
    {
        using var step = source.StartActivity("Render");
        await Task.WhenAll(Task.Delay(10), Task.Delay(60)); // #await
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Deliver()
    {
        return Task.WhenAny(Task.Delay(30)).Result.Id; // #block
    }
}
