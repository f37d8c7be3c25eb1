// Prints what Microsoft's TraceEvent reads from a nettrace file, as JSON.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;
using Microsoft.Diagnostics.Tracing.Parsers;

object result = args[0] == "events" ? Events(args[1]) : Samples(args[1], args[2]);
Console.WriteLine(JsonSerializer.Serialize(result));

static object Events(string path)
{
    var events = new List<object>();
    using var source = new EventPipeEventSource(path);
    source.Dynamic.All += data => events.Add(new
    {
        provider = data.ProviderName,
        id = (int)data.ID,
        version = data.Version,
        ms = data.TimeStampRelativeMSec,
        thread = data.ThreadID,
        fields = data.PayloadNames.ToDictionary(name => name, name => Plain(data.PayloadByName(name))),
    });
    source.Process();
    return new { events, lost = source.EventsLost };
}

static object Plain(object value) => value switch
{
    char[] text => new string(text),
    byte[] bytes => bytes.Select(number => (int)number),
    _ => value,
};

// The way PerfView opens a trace: by way of an index, which gives the stacks their names.
static object Samples(string path, string index)
{
    using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(path, index));
    var stacks = new List<List<string>>();
    foreach (var data in log.Events.Where(data => data.ProviderName == "Universal.Events"))
    {
        var frames = new List<string>();
        for (var frame = data.CallStack(); frame != null; frame = frame.Caller)
            frames.Add($"{frame.CodeAddress.ModuleName}!{frame.CodeAddress.FullMethodName}");
        stacks.Add(frames);
    }
    return new { stacks, lost = log.EventsLost };
}
