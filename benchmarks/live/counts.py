"""What a seat's conversation cost."""

import json
from collections import Counter

from messages import new_text, transcript
from seat import Json, Seat, read_json
from shortening import how_fetched, is_regrouped, read_calls

CACHE_WRITE, CACHE_READ, OUTPUT = 1.25, 0.1, 5.0  # prices, relative to plain input


def count(seat: Seat) -> Json:
    numbers = range(seat.request_count())
    requests = [read_json(seat.request(number)) for number in numbers]
    steps = [step for number in numbers if seat.answer(number).exists() for step in read_json(seat.answer(number))]
    sizes = [request_size(request) for request in requests]
    calls = read_calls(requests, [read_json(seat.snapshot(number)) for number in numbers])
    shortened = [call for call in calls if call.shortened_text]
    fetches = [how for call in shortened if (how := how_fetched(call, calls))]
    return {
        "requests": len(requests),
        "prefix": sizes[0] if sizes else 0,
        "results": sum(len(new_text(request).encode()) for request in requests[1:]),
        "bill": bill(sizes, sum(len(json.dumps(step)) for step in steps)),
        "shortened": len(shortened),
        "regrouped": sum(map(is_regrouped, calls)),
        "fetched_back": len(fetches),
        "fetched_by": Counter(fetches),
        "calls": Counter(step["tool"] for step in steps if "tool" in step),
    }


def request_size(request: Json) -> int:
    """The bytes that reach the model. A deferred tool's schema does so only once the model has loaded it."""
    conversation = transcript(request["messages"])
    tools = [
        tool
        for tool in request["tools"]
        if not tool.get("defer_loading") or f"<tool_reference>{tool['name']}<" in conversation
    ]
    return len(json.dumps([request.get("system"), tools, request["messages"]], ensure_ascii=False).encode())


def bill(request_sizes: list[int], output_size: int) -> int:
    """A model of the cost, in bytes of plain input."""
    total = OUTPUT * output_size
    previous = 0
    for size in request_sizes:
        cached = previous if size >= previous else 0  # a request that shrank has lost the cache
        total += CACHE_READ * cached + CACHE_WRITE * (size - cached)
        previous = size
    return round(total)
