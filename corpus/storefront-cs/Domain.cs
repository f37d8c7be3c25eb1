namespace Storefront;

sealed class Product(string sku, int cents) // #product
{
    public string Sku { get; } = sku;
    public int Cents { get; } = cents;
}

sealed class OrderLine(Product product, int quantity) // #order-line
{
    public Product Product { get; } = product;
    public int Quantity { get; } = quantity;
}

sealed class CustomerSession // #customer-session
{
    public required int Customer { get; init; }
    public required List<OrderLine> Basket { get; init; }
    public required int PaidCents { get; init; }
    public required byte[] PageCache { get; init; }
}
