namespace Storefront;

static class Catalog
{
    static readonly string[] priceList =
        Enumerable.Range(1, 500).Select(n => $"SKU-{n},{100 + n * 37 % 9900}").ToArray();

    static readonly Product[] products = priceList.Select(ParseProduct).ToArray();

    static Product ParseProduct(string row)
    {
        string[] fields = row.Split(',');
        return new Product(fields[0], int.Parse(fields[1])); // #new-product
    }

    // Every customer buys three products.
    public static List<OrderLine> BasketOf(int customer)
    {
        var basket = new List<OrderLine>();
        for (int n = 1; n <= 3; n++)
        {
            Product product = products[customer * n * 7 % products.Length];
            basket.Add(new OrderLine(product, n)); // #new-order-line
        }
        return basket;
    }
}
