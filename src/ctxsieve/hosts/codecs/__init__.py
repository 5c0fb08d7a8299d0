"""The hosts' wire protocols. Hooks load these, so they import little.

A codec has `decode(host, name, payload) -> Event | None`, where `name` is the event as the command line gave it, if it
did; and `encode(payload, event, reply) -> dict | str`, where an empty value prints nothing.
"""
