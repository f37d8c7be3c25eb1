// Usage: heap-service OBJECTS
// A web service that caches the JSON and XML documents that it is sent. It sends itself enough of them for
// about that many objects, and then waits until standard input ends. The framework gives the heap its shape.
using System.Text.Json.Nodes;
using System.Xml.Linq;
using Microsoft.Extensions.Caching.Memory;

const int ObjectsPerOrder = 500;

var builder = WebApplication.CreateBuilder();
builder.Logging.ClearProviders();
builder.Services.AddMemoryCache();
builder.WebHost.UseUrls("http://127.0.0.1:0");
var app = builder.Build();

app.MapPut("/orders/{id}", (int id, JsonObject order, IMemoryCache cache) =>
{
    var lines = order["lines"]!.AsArray();
    var invoice = new XElement("invoice", new XAttribute("id", id), lines.Select(line => new XElement("line",
        new XAttribute("sku", (string)line!["sku"]!), new XElement("count", (int)line["count"]!))));
    cache.Set($"order {id}", order, TimeSpan.FromDays(1));
    cache.Set($"invoice {id}", invoice, TimeSpan.FromDays(1));
});
await app.StartAsync();

using var client = new HttpClient { BaseAddress = new Uri(app.Urls.First()) };
await Parallel.ForAsync(0, int.Parse(args[0]) / ObjectsPerOrder, async (id, cancellation) =>
{
    var random = new Random(id);
    var lines = Enumerable.Range(0, random.Next(10, 70))
        .Select(_ => new { sku = $"sku-{random.Next(100_000)}", count = random.Next(1, 9) });
    var order = new { customer = $"customer {id}", lines };
    using var response = await client.PutAsJsonAsync($"/orders/{id}", order, cancellation);
    response.EnsureSuccessStatusCode();
});
Console.WriteLine("ready");
while (Console.ReadLine() != null) { }
