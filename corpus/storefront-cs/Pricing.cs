using System.Runtime.CompilerServices;

namespace Storefront;

// Prices an order. Its three steps repeat the same arithmetic in the ratio 6 : 3 : 1,
// so a profiler should find 60%, 30% and 10% of the time in them.
static class Pricing
{
    // Stands in for one step of a real model.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static ulong Simulate(ulong state) => (state ^ (state >> 29)) * 0x9E3779B97F4A7C15;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int FraudSurcharge(int customer, int effort)
    {
        ulong risk = (ulong)customer;
        for (int i = 0; i < 6 * effort; i++) risk = Simulate(risk); // #hot-fraud
        return (int)(risk % 50);
    }

    // The work is in the lambda, which runs once for each of the basket's three lines.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int DiscountedTotal(List<OrderLine> basket, int effort)
    {
        return basket.Sum(line => // #discount-lambda
        {
            ulong offer = (ulong)line.Product.Cents;
            for (int i = 0; i < effort; i++) offer = Simulate(offer); // #hot-discount
            return line.Quantity * (line.Product.Cents - (int)(offer % 20));
        });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Shipping(int customer, int effort)
    {
        ulong route = (ulong)customer;
        for (int i = 0; i < effort; i++) route = Simulate(route); // #hot-shipping
        return 300 + (int)(route % 200);
    }

    public static int PriceOrder(int customer, List<OrderLine> basket)
    {
        // Orders differ in length, so that they do not fall into step with a sampler.
        int effort = 30_000 + 400 * (customer * 37 % 100);
        int surcharge = FraudSurcharge(customer, effort); // #call-fraud
        int goods = DiscountedTotal(basket, effort); // #call-discount
        int delivery = Shipping(customer, effort); // #call-shipping
        return surcharge + goods + delivery;
    }
}
