"""The parts of a message in Gemini's API, which Qwen Code records too."""

from ctxsieve.hosts.json_lines import Json, json_size


def result_size(function_response: Json) -> int:
    return sum(map(json_size, function_response["response"].values()))
