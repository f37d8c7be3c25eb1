// Usage: heap OBJECTS
// Holds about that many objects in the shape of a server's cache, until standard input ends.
using System;
using System.Collections.Generic;

namespace Cache;

sealed record Product(string Name, long Cents);

sealed record Line(Product Product, int Quantity, Session Owner);

sealed class Session
{
    public string User;
    public byte[] Token = new byte[16];
    public List<Line> Lines = new(3);
    public Session Referrer;
    public LinkedListNode<Session> Recency;
}

static class Program
{
    const int ObjectsPerSession = 9;
    const int ProductCount = 10_000;

    static readonly Product[] Products = new Product[ProductCount];
    static readonly Dictionary<int, Session> Sessions = new();
    static readonly LinkedList<Session> Recent = new();

    static void Main(string[] args)
    {
        var random = new Random(1);
        for (int i = 0; i < ProductCount; i++) Products[i] = new Product($"product {i}", i);
        int count = (int.Parse(args[0]) - 2 * ProductCount) / ObjectsPerSession;
        for (int id = 0; id < count; id++)
        {
            var session = new Session { User = $"user {id}" };
            for (int line = 1; line <= 3; line++)
                session.Lines.Add(new Line(Products[random.Next(ProductCount)], line, session));
            if (id % 10 == 9) session.Referrer = Sessions[random.Next(id)];
            session.Recency = Recent.AddFirst(session);
            Sessions[id] = session;
        }
        Console.WriteLine("ready");
        while (Console.ReadLine() != null) { }
    }
}
