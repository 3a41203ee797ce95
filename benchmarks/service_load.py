"""Load on a `biisca serve` that this script starts on loopback: rate, latency, memory, and a flood.

python -m benchmarks.service_load --data DIR
"""

import asyncio
import json
import time
from array import array
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import uvloop

import biisca
from benchmarks.options import parser_for
from benchmarks.pages import markdown_table, write_table
from benchmarks.serving import serving
from biisca.service.settings import Limits

FLOOD_FACTOR = 10
FLOOD_BATCH = 64
MEMORY_READINGS = 10


def read_items(data):
    with Path(data, "sarc", "test.jsonl").open(encoding="utf-8") as lines:
        return [{"reply": row["reply"], "context": row["context"]} for row in map(json.loads, lines)]


def request_bytes(items):
    """Made beforehand: the client shares its cores with the service, and should only write and count."""
    body = json.dumps({"items": items}).encode()
    head = "POST /v1/score HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def exchange(connection, request):
    reader, writer = connection
    writer.write(request)
    head = await reader.readuntil(b"\r\n\r\n")
    await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
    return int(head[9:12])


async def steady_load(port, requests, clients, seconds):
    """Each client sends its next request when the last is answered. A broken connection ends the benchmark."""
    statuses, latencies, upcoming = Counter(), array("f"), cycle(requests)
    started = time.perf_counter()

    async def client():
        connection = await asyncio.open_connection("127.0.0.1", port)
        while (sent := time.perf_counter()) < started + seconds:
            statuses[await exchange(connection, next(upcoming))] += 1
            latencies.append(time.perf_counter() - sent)
        connection[1].close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return statuses, statuses[200] / (time.perf_counter() - started), np.array(latencies)


async def flood(port, items, pairs):
    """Send this many pairs at one moment, and count the statuses."""
    upcoming = cycle(items)
    requests = [request_bytes(list(islice(upcoming, FLOOD_BATCH))) for _ in range(pairs // FLOOD_BATCH)]
    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in requests]
    statuses = Counter(await asyncio.gather(*map(exchange, connections, requests, strict=True)))
    for _, writer in connections:
        writer.close()
    return statuses


async def memory_readings(service, seconds):
    readings = []
    for _ in range(MEMORY_READINGS):
        await asyncio.sleep(seconds / MEMORY_READINGS)
        readings.append(round(await asyncio.to_thread(service.metric, "process_resident_memory_bytes") / 1e6))
    return readings


def library_rate(detector, items):
    replies, contexts = ([item[field] for item in items] for field in ("reply", "context"))
    detector.probabilities(replies[:100], contexts[:100])
    started = time.perf_counter()
    detector.probabilities(replies, contexts)
    return len(items) / (time.perf_counter() - started)


async def measure(service, items, clients, seconds):
    singles = [request_bytes([item]) for item in items]
    await steady_load(service.port, singles, clients, 1)
    (statuses, rate, latencies), memory = await asyncio.gather(
        steady_load(service.port, singles, clients, seconds), memory_readings(service, seconds)
    )
    flooded = await flood(service.port, items, FLOOD_FACTOR * Limits.max_queue)
    recovered, _, _ = await steady_load(service.port, singles, clients, min(seconds, 3))
    others = flooded.total() - flooded[200] - flooded[429]
    return rate, {
        "Seconds of load": f"{seconds:.0f}",
        "Requests a second": f"{rate:,.0f}",
        "Failed": f"{statuses.total() - statuses[200]} of {statuses.total():,}",
        "Latency, median / 99th percentile, ms": "{:.0f} / {:.0f}".format(*np.percentile(latencies, [50, 99]) * 1000),
        "Memory after a tenth / half / all of the time, MB": f"{memory[0]} / {memory[4]} / {memory[-1]}",
        "Requests of the flood answered 200 / 429 / otherwise": f"{flooded[200]} / {flooded[429]} / {others}",
        "Failed after the flood": f"{recovered.total() - recovered[200]} of {recovered.total():,}",
    }


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="of load on `fast`; `accurate` gets a tenth")
    parser.add_argument("--clients", type=int, default=32)
    options = parser.parse_args()

    columns = {}
    for model, pairs, seconds in (("accurate", 3000, options.seconds / 10), ("fast", 10_000, options.seconds)):
        items = read_items(options.data)[:pairs]  # the library scores these once, and clients repeat them
        batch_rate = library_rate(biisca.load(model), items)
        with serving("--model", model) as service:
            rate, figures = uvloop.run(measure(service, items, options.clients, seconds))
        columns[f"`{model}`"] = figures | {"Of the library's batch rate": f"{rate / batch_rate:.0%}"}
        print(model, columns[f"`{model}`"], flush=True)
    rows = [[name, *(column[name] for column in columns.values())] for name in columns["`fast`"]]
    write_table("speed.md", "service", markdown_table(["", *columns], rows))


if __name__ == "__main__":
    main()
