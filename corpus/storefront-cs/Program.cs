namespace Storefront;

static class Program
{
    // Serves the next 1,000 customers, and returns what they paid.
    static int ServeRound(int round, bool isFixed)
    {
        int takings = 0;
        for (int customer = (round - 1) * 1000 + 1; customer <= round * 1000; customer++)
        {
            List<OrderLine> basket = Catalog.BasketOf(customer);
            int cents = Pricing.PriceOrder(customer, basket); // #call-price
            Sessions.Remember(customer, basket, cents);
            if (isFixed) Sessions.ForgetOld(customer);
            takings += cents;
        }
        return takings;
    }

    // Usage: storefront-cs [--fixed] [ROUNDS]
    // Without ROUNDS, it serves a round for each line of standard input.
    static void Main(string[] args)
    {
        bool isFixed = args.Contains("--fixed");
        string? rounds = args.FirstOrDefault(arg => arg != "--fixed");
        bool IsWanted(int round) =>
            rounds != null ? round <= int.Parse(rounds) : Console.ReadLine() != null; // #stdin

        Console.WriteLine("ready");
        for (int round = 1; IsWanted(round); round++)
        {
            int takings = ServeRound(round, isFixed);
            Console.WriteLine($"round {round}: {takings} cents, {Sessions.Count} sessions");
        }
    }
}
