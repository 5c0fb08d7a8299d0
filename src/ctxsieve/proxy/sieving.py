"""Putting one result through the sieve, and counting what that saved."""

import re
from typing import Any, NamedTuple

from ctxsieve.conversation import events, shown_texts, window
from ctxsieve.conversation.events import Event, ToolCall
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core import filetypes, hook_deadline
from ctxsieve.core.formatting import byte_size
from ctxsieve.hosts import payloads
from ctxsieve.hosts.proxied import PROXIED, Delivery
from ctxsieve.project import Project
from ctxsieve.proxy.result import Result
from ctxsieve.sieve.pipeline import store_and_digest
from ctxsieve.sieve.request import MARK, DigestRequest
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_READS = re.compile(r"(?i)(?<![a-z])(?:read|cat\b|view|open)|get_?file|file_?(?:content|text)")
_PATH_KEY = re.compile(r"(?i)path|file")
_SELECTIONS = ("head", "tail")


class Origin(NamedTuple):
    """Where a result comes from."""

    host: str  # '' if the proxy was set up by hand
    name: str  # the server's, in the host's settings
    proxy: int  # process ids: the proxy's, and that of the program that started it
    parent: int
    call: dict[str, Any]  # the parameters of `tools/call`


def digest_of(result: Result, origin: Origin, project: Project) -> str:
    """What the model gets in place of the result's text, which is then in the store; or '' to leave it alone."""
    delivery = PROXIED.get(origin.host, Delivery())
    settings = project.settings()
    tool, arguments = str(origin.call.get("name")), payloads.as_object(origin.call.get("arguments"))
    event = Event(origin.host, events.AFTER_TOOL, "", project.folder, project.root)
    call = payloads.set_call(event, f"mcp__{origin.name or 'server'}__{tool}", events.EXTERNAL, arguments)
    request = DigestRequest(call.label, project.folder, delivery.max_bytes)
    if (
        not call.is_external
        or result.text.startswith(MARK)
        or request.command_kind.is_exempt(settings)
        or _reads_a_file(tool, arguments, call)
        or _would_add_to(result, delivery, settings.sieve_small_bytes)
        or delivery.runs_scripts(project.root)
    ):
        return ""
    if result.failed:
        request.failed, request.status = True, "The tool reported an error"
    with Store.of_project(project.root, settings, hook_deadline.LOCK_WAIT) as store:
        event.session = project.session_of_call(store, payloads.as_object(origin.call.get("_meta")))
        event.agent = f"proxy {origin.proxy}"  # so that its results are remembered apart from those that hooks see
        return _sieve(result, request, delivery, event, store)


def _reads_a_file(tool: str, arguments: dict[str, Any], call: ToolCall) -> bool:
    """Nothing here could stop a write that drops the hidden lines, so of all files only a whole log is digested."""
    if not (_READS.search(tool) and any(map(_PATH_KEY.search, arguments))):
        return False
    is_selection = call.is_ranged or any(arguments.get(key) for key in _SELECTIONS)
    return is_selection or filetypes.content_of(call.path) != filetypes.LOG


def _would_add_to(result: Result, delivery: Delivery, small_bytes: int) -> bool:
    """Would the model get more, since `structuredContent` stays? A host may have cut both down to a preview."""
    is_cut = result.structured_bytes + byte_size(result.text) > delivery.max_bytes
    return result.is_copy_of_structured or (is_cut and result.structured_bytes > small_bytes)


def _sieve(result: Result, request: DigestRequest, delivery: Delivery, event: Event, store: Store) -> str:
    """No lines are left out as repeats, since the proxy cannot tell which agent asks, or what that one still has."""
    seen = ContextWindow(store, event)
    shown = ShownResult(savings.EXTERNAL, delivery.baseline(byte_size(result.text)))
    shown.is_follow_up = request.wants_whole = seen.is_asked_again()
    request.backoff_factor = seen.backoff_factor(window.DIGESTED)
    digest = store_and_digest([result.text.encode(errors="replace")], request, store)
    text = digest.text if digest and byte_size(digest.text) <= delivery.max_bytes else ""
    hook_deadline.cancel()  # what is counted must also be delivered
    if digest and text:
        shown.handle, shown.size = digest.handle, byte_size(text)
        shown.method = window.WHOLE if request.wants_whole else window.DIGESTED
        if result.structured_bytes and not delivery.sends_text_too:
            shown.baseline = shown.size
    if text or shown.is_follow_up:  # any other result saved nothing, and the host's hooks may count it
        seen.save(shown)
    if text:
        event.agent, event.limits.baseline = "", shown.baseline
        shown_texts.record(store, event, shown_texts.REPLACED, text)
    return text
