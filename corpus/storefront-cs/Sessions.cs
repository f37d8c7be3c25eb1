namespace Storefront;

static class Sessions
{
    // The leak: nothing leaves this dictionary unless ForgetOld is called.
    static readonly Dictionary<int, CustomerSession> sessions = new(); // #sessions

    public static int Count => sessions.Count;

    public static void Remember(int customer, List<OrderLine> basket, int cents)
    {
        var pages = new byte[4096]; // #new-page-cache
        var session = new CustomerSession // #new-session
        {
            Customer = customer,
            Basket = basket,
            PaidCents = cents,
            PageCache = pages,
        };
        sessions[customer] = session; // #leak
    }

    // The fix: keep only the latest 1,000 sessions.
    public static void ForgetOld(int customer) => sessions.Remove(customer - 1000); // #fix
}
