// Each workload reads with one library and writes with another.
using System.Text;
using AngleSharp.Html.Parser;
using ICSharpCode.SharpZipLib.GZip;
using Jint;
using Newtonsoft.Json;
using YamlDotNet.Serialization;

interface IWorkload
{
    List<Item> Read();
    string Write(List<Item> items);
}

public class Item
{
    public string Name { get; set; }
    public int Stock { get; set; }
    public double Price { get; set; }

    public static string Lines(int count, Func<int, string> line) =>
        string.Join('\n', Enumerable.Range(1, count).Select(line));
}

class Catalog : IWorkload
{
    readonly string html = Item.Lines(100, i => $"<div stock={i * 7 % 50}><b>part {i}</b><i>{i}.25</i></div>");
    readonly Scriban.Template template = Scriban.Template.Parse(
        "{{ for i in items }}{{ if i.stock > 30 }}<li>{{ i.name | string.upcase }} {{ i.price }}</li>{{ end }}{{ end }}");

    public List<Item> Read()
    {
        var page = new HtmlAgilityPack.HtmlDocument();
        page.LoadHtml(html);
        return page.DocumentNode.Descendants("div")
            .Select(part => new Item { Name = part.FirstChild.InnerText, Stock = part.GetAttributeValue("stock", 0) }).ToList();
    }

    public string Write(List<Item> items) => template.Render(new { items });
}

class Rules : IWorkload
{
    readonly Engine engine = new Engine().Execute(
        "function stock(n) { let s = 0; for (let k = 1; k < 12; k++) s += [n, k].map(x => x % 7)[0]; return s; }");

    public List<Item> Read() =>
        Enumerable.Range(1, 40).Select(i => new Item { Name = $"rule {i}", Stock = (int)engine.Invoke("stock", i).AsNumber() }).ToList();

    public string Write(List<Item> items) =>
        Markdig.Markdown.ToHtml(string.Join('\n', items.Select(i => $"## {i.Name}\n\n- **{i.Stock}** in [stock](s.md), `{i.Price}`\n")));
}

class Settings : IWorkload
{
    readonly string yaml = Item.Lines(30, i => $"- Name: part {i}\n  Stock: {i * 7 % 50}\n  Price: {i}.25");
    readonly IDeserializer deserializer = new DeserializerBuilder().Build();

    public List<Item> Read() => deserializer.Deserialize<List<Item>>(yaml);

    public string Write(List<Item> items) => Newtonsoft.Json.Linq.JToken.FromObject(items).ToString(Formatting.Indented);
}

class Crawler : IWorkload
{
    readonly string html = $"<table>{Item.Lines(60, i => $"<tr class=part><td><a href='/p/{i}'>part {i}</a><td>{i * 7 % 50}")}</table>";
    readonly HtmlParser parser = new();

    public List<Item> Read() =>
        parser.ParseDocument(html).QuerySelectorAll("tr.part").Select(row => new Item { Name = row.TextContent, Stock = row.ChildElementCount }).ToList();

    public string Write(List<Item> items)
    {
        var packed = new MemoryStream();
        using (var stream = new GZipOutputStream(packed))
            stream.Write(Encoding.UTF8.GetBytes(string.Join('\n', items.Select((item, i) => $"{i * 7919} {item.Name} {item.Stock}"))));
        return Convert.ToBase64String(packed.ToArray());
    }
}

class Stocktake : IWorkload
{
    readonly string csv = "Name,Stock,Price\n" + Item.Lines(400, i => $"\"part {i}\",{i * 7 % 50},{i}.25");
    readonly Fluid.IFluidTemplate template = Fluid.FluidParserExtensions.Parse(new Fluid.FluidParser(),
        "{% for i in items %}{% if i.Stock > 20 %}<li>{{ i.Name | upcase }} {{ i.Price | times: i.Stock }}</li>{% endif %}{% endfor %}");
    readonly Fluid.TemplateOptions options = new() { MemberAccessStrategy = new Fluid.UnsafeMemberAccessStrategy() };

    public List<Item> Read()
    {
        using var rows = new CsvHelper.CsvReader(new StringReader(csv), System.Globalization.CultureInfo.InvariantCulture);
        var items = new List<Item>();
        for (rows.Read(), rows.ReadHeader(); rows.Read();)
            items.Add(new Item { Name = rows.GetField("Name"), Stock = rows.GetField<int>("Stock"), Price = rows.GetField<double>("Price") });
        return items;
    }

    public string Write(List<Item> items) =>
        Fluid.FluidTemplateExtensions.Render(template, new Fluid.TemplateContext(new { items }, options));
}
