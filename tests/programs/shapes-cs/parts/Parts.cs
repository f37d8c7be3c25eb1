namespace Parts;

public sealed class Bolt
{
    public long Size;
}
