// Holds the given number of small objects, each with one reference, until standard input closes.
using System;

namespace Crowd;

sealed class Member
{
    public Member Neighbour;
}

static class Program
{
    const int RowLength = 1000;

    static void Main(string[] args)
    {
        var rows = new Member[int.Parse(args[0]) / RowLength];
        for (int row = 0; row < rows.Length; row++)
            for (int i = 0; i < RowLength; i++)
                rows[row] = new Member { Neighbour = rows[row] };
        GC.Collect();
        Console.WriteLine("ready");
        Console.In.ReadToEnd();
        GC.KeepAlive(rows);
    }
}
