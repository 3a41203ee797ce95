"""Load on a `biisca serve` that this script starts on loopback: rate, latency, memory, and a flood.

python -m benchmarks.service_load --data DIR --model fast --seconds 600
"""

import argparse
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
    statuses = Counter(await asyncio.gather(*map(exchange, connections, requests)))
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
    """Pairs a second in one batch, and the seconds of CPU that each takes."""
    replies, contexts = ([item[field] for item in items] for field in ("reply", "context"))
    detector.probabilities(replies[:100], contexts[:100])
    started, cpu_started = time.perf_counter(), time.process_time()
    detector.probabilities(replies, contexts)
    return len(items) / (time.perf_counter() - started), (time.process_time() - cpu_started) / len(items)


async def measure(service, items, options):
    singles = [request_bytes([item]) for item in items]
    await steady_load(service.port, singles, options.clients, 1)
    client_started, service_started = time.process_time(), service.metric("process_cpu_seconds_total")
    (statuses, rate, latencies), memory = await asyncio.gather(
        steady_load(service.port, singles, options.clients, options.seconds), memory_readings(service, options.seconds)
    )
    client_cores = (time.process_time() - client_started) / options.seconds
    service_seconds = service.metric("process_cpu_seconds_total") - service_started
    together = service.metric("biisca_batch_pairs_sum") / service.metric("biisca_batch_pairs_count")
    flooded = await flood(service.port, items, FLOOD_FACTOR * Limits.max_queue)
    recovered, recovered_rate, _ = await steady_load(service.port, singles, options.clients, min(options.seconds, 5))
    return {
        "requests": statuses.total(),
        "failed": statuses.total() - statuses[200],
        "requests_per_second": round(rate),
        "median_ms": round(float(np.median(latencies)) * 1000, 1),
        "p99_ms": round(float(np.percentile(latencies, 99)) * 1000, 1),
        "mean_pairs_scored_together": round(together, 1),
        "service_cpu_ms_per_request": round(service_seconds / statuses.total() * 1000, 2),
        "client_cores": round(client_cores, 2),
        "memory_mb_at_each_tenth": memory,
        "flood_statuses": dict(flooded),
        "after_flood_failed": recovered.total() - recovered[200],
        "after_flood_requests_per_second": round(recovered_rate),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", required=True, help="the folder that holds sarc/test.jsonl")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--seconds", type=float, default=20, help="how long the steady load lasts")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument(
        "--pairs", type=int, default=10_000, help="the library scores these once, and clients repeat them"
    )
    options = parser.parse_args()

    items = read_items(options.data)[: options.pairs]
    detector = biisca.load(options.model)
    batch_rate, cpu_seconds = library_rate(detector, items)
    with serving("--model", options.model) as service:
        figures = uvloop.run(measure(service, items, options))
    figures |= {
        "library_pairs_per_second": round(batch_rate),
        "library_cpu_ms_per_pair": round(cpu_seconds * 1000, 2),
        "share_of_library": round(figures["requests_per_second"] / batch_rate, 2),
    }
    for name, value in {"model": detector.label, **figures}.items():
        print(f"{name:34}{value}")


if __name__ == "__main__":
    main()
