#!/usr/bin/env python3
"""Sends requests to the service on the loopback address, and prints each endpoint's latency."""

import argparse
import asyncio
import collections
import time

# For each endpoint: its path, the usual number of clients, and each client's pause in seconds.
ENDPOINTS = {
    "orders": ("/orders", 1, 0.1),
    "price": ("/price", 16, 0.02),
    "shipping": ("/shipping", 8, 0.01),
    "reserve": ("/reserve", 4, 0.01),
    "validate": ("/validate?address=orders@example.com", 1, 0.03),
    "export": ("/export", 1, 0.03),
    "quote": ("/quote", 2, 0.01),
    "profile": ("/profile", 2, 0.01),
}
LAST_CHUNK = b"\r\n0\r\n\r\n"
GRACE_SECONDS = 30


def endpoint(text):
    name, _, clients = text.partition("=")
    if name not in ENDPOINTS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(ENDPOINTS)}")
    return name, int(clients or ENDPOINTS[name][1])


async def client(port, name, end, latencies):
    path, _, pause = ENDPOINTS[name]
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while (start := time.monotonic()) < end:
        writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        status = await reader.readline()
        if b" 200 " not in status:
            raise ConnectionError(f"{path} answered {status!r}")
        await reader.readuntil(LAST_CHUNK)
        latencies[name].append((time.monotonic() - start) * 1000)
        await asyncio.sleep(pause)
    writer.close()


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument(
        "endpoints", nargs="*", type=endpoint, metavar="NAME[=CLIENTS]", help="default: all"
    )
    args = parser.parse_args()

    chosen = args.endpoints or [endpoint(name) for name in ENDPOINTS]
    end = time.monotonic() + args.seconds
    latencies = collections.defaultdict(list)
    clients = [
        client(args.port, name, end, latencies) for name, count in chosen for _ in range(count)
    ]
    try:
        await asyncio.wait_for(asyncio.gather(*clients), args.seconds + GRACE_SECONDS)
    except asyncio.TimeoutError:
        print("Some requests were never answered.")

    for name, times in sorted(latencies.items()):
        times.sort()
        p50, p99 = times[len(times) // 2], times[int(len(times) * 0.99)]
        print(f"{name:10} {len(times):6} requests  p50 {p50:6.0f} ms  p99 {p99:6.0f} ms")


if __name__ == "__main__":
    asyncio.run(main())
