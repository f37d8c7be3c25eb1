// Each line of input grows two things that are easy to blame on the wrong root.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Holders;

sealed class Item { public long A, B; }

sealed class Key { public long Id; }

sealed class Attachment { public long A, B, C; }

sealed class Watched { public long Id; }

sealed class Link { public Link Next; }

static class Program
{
    static readonly Item[] Archive = Enumerable.Range(0, 20_000).Select(_ => new Item()).ToArray();
    static readonly List<Item> Recent = new(1000);

    static readonly List<Key> Keys = new(1000);
    static readonly ConditionalWeakTable<Key, Attachment> Attachments = new();

    // A weak handle is the shorter way to this object, and the chain the only strong one.
    static readonly List<Watched[]> Strong = [[new Watched()]];
    static readonly WeakReference<Watched> Weak = new(Strong[0][0]);

    static Link Chain { get; set; }

    static void Main()
    {
        for (int i = 0; i < 5000; i++) Chain = new Link { Next = Chain };
        if (Archive.Length == 0 || !Weak.TryGetTarget(out _)) return;
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
        {
            for (int i = 0; i < 100; i++)
            {
                Recent.Add(new Item());
                Keys.Add(new Key());
                Attachments.Add(Keys[^1], new Attachment());
            }
            Console.WriteLine("grown");
        }
    }
}
