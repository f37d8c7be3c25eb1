// Exceptions that the processor and the runtime raise, with no throw statement.
using System;
using System.Runtime.CompilerServices;

static class Faults
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Read(StrongBox<int> present, StrongBox<int> absent)
    {
        present.Value = 2;
        return absent.Value; // #null
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Index(int[] numbers)
    {
        return numbers[5]; // #index
    }

    static void Repeat(int times, Action fail)
    {
        for (int i = 0; i < times; i++)
            try { fail(); } catch (SystemException) { }
    }

    static void Main()
    {
        Repeat(3, () => Read(new StrongBox<int>(1), null));
        Repeat(5, () => Index(new int[1]));
    }
}
