"""What the tests and the benchmarks share: the cache, .NET programs and the peer tools."""
