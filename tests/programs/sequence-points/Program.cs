// Prints the sequence points of portable PDBs, or of those in assemblies.
using System;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

using var output = new StreamWriter(Console.OpenStandardOutput());
foreach (string path in args)
{
    using var provider = Open(path);
    var reader = provider.GetMetadataReader();
    foreach (var method in reader.MethodDebugInformation)
        foreach (var point in reader.GetMethodDebugInformation(method).GetSequencePoints())
        {
            output.Write($"{MetadataTokens.GetRowNumber(method)} {point.Offset} ");
            output.WriteLine(point.IsHidden
                ? "hidden"
                : $"{point.StartLine}:{point.StartColumn}-{point.EndLine}:{point.EndColumn} "
                    + reader.GetString(reader.GetDocument(point.Document).Name));
        }
}

static MetadataReaderProvider Open(string path)
{
    if (path.EndsWith(".pdb")) return MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(path));
    var image = new PEReader(File.OpenRead(path));
    var entry = image.ReadDebugDirectory().Single(e => e.Type == DebugDirectoryEntryType.EmbeddedPortablePdb);
    return image.ReadEmbeddedPortablePdbDebugDirectoryData(entry);
}
