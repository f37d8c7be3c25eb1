using System.Collections.Concurrent;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Text;

// The listeners last throughout, so each sees a recorder's sessions start and stop beside its own.
static class Telemetry
{
    static Listener own, runtime;
    static Counter<int> sales;
    static MeterListener meterListener;
    static int measured;

    // .NET sends event counters to every listener, so the exporter's would reach those below after ten seconds.
    static Telemetry() =>
        Prometheus.Metrics.SuppressDefaultMetrics(new Prometheus.SuppressDefaultMetricOptions { SuppressEventCounters = true });

    [EventSource(Name = "Bystander")]
    sealed class Shop : EventSource
    {
        public static readonly Shop Log = new();

        [Event(1, Level = EventLevel.Informational)]
        public void Sold(int number) => WriteEvent(1, number);

        [Event(2, Level = EventLevel.Verbose)]
        public void Browsed(int number) => WriteEvent(2, number);
    }

    sealed class Listener : EventListener
    {
        public readonly BlockingCollection<EventWrittenEventArgs> Heard = new();

        public Listener Hear(string source, EventLevel level, long keywords)
        {
            EnableEvents(EventSource.GetSources().Single(known => known.Name == source), level, (EventKeywords)keywords);
            return this;
        }

        protected override void OnEventWritten(EventWrittenEventArgs written) => Heard.Add(written);
    }

    public static string ListenToOwnEvents()
    {
        own ??= new Listener().Hear(Shop.Log.Name, EventLevel.Informational, 0);
        for (int number = 0; number < 10; number++)
        {
            Shop.Log.Sold(number);
            Shop.Log.Browsed(number);
        }
        var numbers = new List<object>();
        while (own.Heard.TryTake(out var heard)) numbers.Add(heard.Payload[0]);
        return $"heard {string.Concat(numbers)}";
    }

    public static string ListenToTheRuntime()
    {
        const long exceptions = 0x8000;
        runtime ??= new Listener().Hear("Microsoft-Windows-DotNETRuntime", EventLevel.Error, exceptions);
        string message = Guid.NewGuid().ToString();
        try
        {
            throw new FormatException(message);
        }
        catch (FormatException)
        {
        }
        while (runtime.Heard.TryTake(out var heard, Program.Patience))
        {
            if (!heard.EventName.StartsWith("Exception")) return $"heard {heard.EventName}, which it did not ask for";
            if (heard.Payload.Contains(message)) return "heard its exception";
        }
        return "heard nothing";
    }

    public static string Measure()
    {
        if (sales is null)
        {
            sales = new Meter("Bystander").CreateCounter<int>("sales");
            meterListener = new MeterListener();
            meterListener.SetMeasurementEventCallback<int>((_, amount, _, _) => measured += amount);
            meterListener.EnableMeasurementEvents(sales);
        }
        measured = 0;
        for (int amount = 1; amount <= 10; amount++) sales.Add(amount);
        return $"measured {measured}";
    }

    public static string Scrape()
    {
        Prometheus.Metrics.CreateGauge("shelves", "Shelves in the shop.").Set(12);
        using var page = new MemoryStream();
        Prometheus.Metrics.DefaultRegistry.CollectAndExportAsTextAsync(page).Wait();
        var values = Encoding.UTF8.GetString(page.ToArray()).Split('\n').Select(line => line.Split(' '))
            .Where(words => words.Length == 2).ToDictionary(words => words[0], words => words[1]);
        return $"shelves {values["shelves"]}, knows its memory {values["process_working_set_bytes"] != "0"}";
    }
}
