// All of its time is the runtime's starting and ending.
static class Program
{
    static void Main() { }
}
