"""Checks a profile's timeline against the Trace Event format, and sums its events by name."""

import json
import sys
from collections import defaultdict

with open(sys.argv[1]) as file:
    events = json.load(file)["traceEvents"]
sizes = defaultdict(list)
end = 0
for event in sorted(events, key=lambda event: event["ts"]):
    assert event["ph"] == "X" and f"-{event['pid']}.json" in sys.argv[1] and event["tid"] > 0
    assert event["ts"] >= end - 0.002, "one thread's slices overlap"
    end = event["ts"] + event["dur"]
    sizes[f"{event['cat']} {event['name']}"].append(event["args"]["bytes"])
for name, byte_counts in sizes.items():
    print(f"{name}: {len(byte_counts)} events, {sum(byte_counts)} bytes")
