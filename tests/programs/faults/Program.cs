// Exceptions that the processor and the runtime raise, and throw statements that look like them.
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

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Refuse(int number)
    {
        if (number == 1)
            throw new NullReferenceException(); // #thrown-null
        if (number == 2)
            throw new DivideByZeroException(); // #thrown-division
        if (number == 3)
            throw new FormatException();
        return number;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Store(StrongBox<object> absent, object value)
    {
        absent.Value = value; // #store
        GC.KeepAlive(value);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Cast(object value)
    {
        return ((int[])value).Length; // #cast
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
        Repeat(7, () => Refuse(1));
        Repeat(11, () => Refuse(2));
        Repeat(13, () => Store(null, ""));
        Repeat(17, () => Cast(""));
    }
}
