// Every line of input adds 100 objects to each of several leaks, which are all of different kinds.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Channels;
using Microsoft.Extensions.Caching.Memory;

var services = new ServiceCollection()
    .AddSingleton<Auditor>()
    .AddSingleton<Thumbnails>()
    .AddSingleton(Channel.CreateUnbounded<Job>())
    .AddSingleton<Dispatcher>()
    .BuildServiceProvider();
var visits = new List<Visit>();
using var stopping = new CancellationTokenSource();
using var heartbeat = new Timer(_ => { }, null, 3_600_000, 3_600_000);

Console.WriteLine("ready");
for (int id = 0; await Task.Run(Console.ReadLine) != null;)
{
    for (int end = id + 100; id < end; id++)
    {
        services.GetRequiredService<Auditor>().Note(id);
        services.GetRequiredService<Thumbnails>().Render(id);
        services.GetRequiredService<Dispatcher>().Submit();
        visits.Add(new Visit()); // #local
        Leaks.Step(id, stopping.Token);
    }
    Console.WriteLine("done");
}
GC.KeepAlive(visits);

static class Leaks
{
    static readonly Theme theme = new();
    static readonly Directory directory = new();
    static readonly List<Socket> sockets = new();
    static readonly ConditionalWeakTable<Socket, Handshake> handshakes = new();
    static readonly Room[] rooms = [new(), new(), new(), new()];
    static Revision latest;

    [ThreadStatic]
    static Stack<Scope> scopes;

    public static void Step(int id, CancellationToken stopping)
    {
        _ = id % 4 == 0 ? new Toolbar(theme) : (object)new Canvas(theme);
        _ = new Poller(); // #timer
        directory.Enrol(id);
        rooms[id % rooms.Length].Say();
        latest = new Revision { Previous = latest }; // #linked
        Registry<Plugin>.Items.Add(new Plugin()); // #generic
        (scopes ??= new()).Push(new Scope()); // #thread
        Connect();
        Watch(stopping);
        GCHandle.Alloc(new Callback()); // #handle
    }

    static void Connect()
    {
        var socket = new Socket();
        sockets.Add(socket); // #weak-table
        handshakes.Add(socket, new Handshake());
    }

    static void Watch(CancellationToken stopping)
    {
        stopping.Register(new Watcher().Stop); // #token
    }
}

class Payload
{
    public byte[] Bytes = new byte[1000];
}

class Theme
{
    public event EventHandler Changed;

    public void Change() => Changed?.Invoke(this, EventArgs.Empty);
}

abstract class View : Payload
{
    protected View(Theme theme)
    {
        theme.Changed += Redraw; // #event
    }

    void Redraw(object sender, EventArgs change) => Bytes[0]++;
}

class Canvas(Theme theme) : View(theme);

class Toolbar(Theme theme) : View(theme);

class Poller : Payload
{
    readonly Timer timer;

    public Poller() => timer = new Timer(_ => Bytes[0]++, null, 3_600_000, 3_600_000);
}

class Auditor
{
    readonly Dictionary<string, int> counts = new();
    readonly LinkedList<Entry> trail = new();

    public void Note(int id)
    {
        counts["notes"] = id;
        trail.AddLast(new Entry()); // #singleton
    }
}

class Thumbnails
{
    readonly MemoryCache cache = new(new MemoryCacheOptions());

    public void Render(int id) => cache.Set(id, new Thumbnail()); // #private-cache
}

class Dispatcher(Channel<Job> jobs)
{
    public void Submit() => jobs.Writer.TryWrite(new Job()); // #channel
}

class Directory
{
    readonly Dictionary<int, Member> byId = new();
    readonly Queue<Member> byAge = new();

    public void Enrol(int id)
    {
        var member = new Member();
        byId[id] = member; // #by-id
        byAge.Enqueue(member); // #by-age
    }
}

class Room
{
    readonly List<Remark> remarks = new();

    public void Say() => remarks.Add(new Remark()); // #in-each
}

static class Registry<T>
{
    public static readonly HashSet<T> Items = new();
}

class Revision : Payload
{
    public Revision Previous;
}

class Watcher : Payload
{
    public void Stop() => Bytes[0]++;
}

class Socket;

class Handshake : Payload;

class Entry : Payload;

class Thumbnail : Payload;

class Job : Payload;

class Member : Payload;

class Remark : Payload;

class Plugin : Payload;

class Scope : Payload;

class Visit : Payload;

class Callback : Payload;
