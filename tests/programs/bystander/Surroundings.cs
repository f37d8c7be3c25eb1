using System.Diagnostics;
using System.IO.MemoryMappedFiles;
using System.Net;
using System.Net.Sockets;

static class Children
{
    // A child shows which descriptors it inherited. The last one is the folder that is being listed.
    public static string RunShell() => Run("/bin/sh", "-c", "read word; echo $word; ls /proc/self/fd; exit 5");

    public static string RunItself() => Run(Environment.ProcessPath, typeof(Children).Assembly.Location, "child");

    static string Run(string program, params string[] arguments)
    {
        var start = new ProcessStartInfo(program) { RedirectStandardInput = true, RedirectStandardOutput = true };
        foreach (string argument in arguments) start.ArgumentList.Add(argument);
        using var child = Process.Start(start);
        if (program == "/bin/sh") child.StandardInput.WriteLine("hello");
        var output = child.StandardOutput.ReadToEndAsync();
        if (!child.WaitForExit((int)Program.Patience.TotalMilliseconds))
        {
            child.Kill();
            return "hung";
        }
        return $"{output.Result.Replace('\n', ' ')}exited with {child.ExitCode}";
    }
}

static class Files
{
    static FileStream held;

    // One lock is held throughout, as a pid file's is. Its own files stay readable, though a recorder copies them.
    public static string Lock()
    {
        held ??= new FileStream("held.lock", FileMode.Create, FileAccess.Write, FileShare.None);
        string assembly = typeof(Files).Assembly.Location;
        return $"opens held {CanOpen("held.lock")}, dll {CanOpen(assembly)}, pdb {CanOpen(Path.ChangeExtension(assembly, "pdb"))}";
    }

    static bool CanOpen(string path)
    {
        try
        {
            File.OpenRead(path).Dispose();
            return true;
        }
        catch (IOException)
        {
            return false;
        }
    }

    public static string Map()
    {
        File.Delete("mapped");
        using (var file = MemoryMappedFile.CreateFromFile("mapped", FileMode.CreateNew, null, 1 << 16))
        using (var view = file.CreateViewAccessor())
            view.Write(4096, (byte)42);
        return $"sum {File.ReadAllBytes("mapped").Sum(value => value)}";
    }
}

static class Sockets
{
    static Socket lasting;

    // One connection lasts throughout, with its server blocked in a read. Another is made each time.
    public static string Echo()
    {
        lasting ??= Connect(new IPEndPoint(IPAddress.Loopback, 0), ProtocolType.Tcp);
        using var fresh = Connect(new UnixDomainSocketEndPoint($"\0bystander-{Guid.NewGuid()}"), ProtocolType.Unspecified);
        return $"tcp {Exchange(lasting, 11).Result}, unix {Exchange(fresh, 22).Result}";
    }

    static Socket Connect(EndPoint address, ProtocolType protocol)
    {
        using var listener = new Socket(address.AddressFamily, SocketType.Stream, protocol);
        listener.Bind(address);
        listener.Listen();
        var client = new Socket(address.AddressFamily, SocketType.Stream, protocol);
        client.Connect(listener.LocalEndPoint);
        var server = listener.Accept();
        new Thread(() => Serve(server)) { IsBackground = true }.Start();
        return client;
    }

    static void Serve(Socket server)
    {
        using (server)
            for (var buffer = new byte[1]; server.Receive(buffer) > 0;) server.Send(buffer);
    }

    static async Task<int> Exchange(Socket socket, byte value)
    {
        var answer = new byte[1];
        await socket.SendAsync(new[] { value }, SocketFlags.None);
        await socket.ReceiveAsync(answer, SocketFlags.None);
        return answer[0];
    }
}
