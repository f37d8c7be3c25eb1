// Stands for a NuGet package: its PDB is embedded, and links to a repository of its own.
using System.Runtime.CompilerServices;

namespace Package;

public sealed class Tool
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Refuse() => throw new System.NotSupportedException();
}
