"""Whether a host's transcripts, as ctx reads them, hold the usage that the scripted model reported."""

import json

from ctxsieve.hosts import recordings

CACHED = {"cached": 40, "reasoning": 4}  # for a turn


def assert_usage_read(host, name, is_recorded=lambda request: True, merged=0):
    """Returns the requests, each once. `is_recorded` tells whether the host keeps a request's usage at all, and
    `merged` for how many requests it adds the usage to another's."""
    reader = recordings.reader_of(name)
    assert {recordings.host_of(path) for path in reader.find()} == {name}
    found = [recording for path in reader.find() for recording in reader.read(path)]
    assert {(one.project, one.damaged_lines) for one in found} == {(str(host.home / "project"), 0)}
    requests = [*{request.id: request for recording in found for request in recording.requests}.values()]
    reported = [
        json.loads(path.with_suffix(".usage").read_bytes())[:3]
        for path in (host.home / "requests").glob("*.json")
        if is_recorded(json.loads(path.read_bytes()))
    ]
    read = [(request.usage.context, request.usage.cache_read, request.usage.output) for request in requests]
    assert len(read) + merged == len(reported), (read, reported)
    assert [*map(sum, zip(*read, strict=True))] == [*map(sum, zip(*reported, strict=True))], (read, reported)
    assert "unknown tool" not in {part.tool for request in requests for part in request.arrived}
    return requests


def compactions(requests):
    return [request.follows for request in requests if request.follows]
