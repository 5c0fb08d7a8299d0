"""Fetching pages into the store, several at once, through a cache."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import age, counted, human_size, shorten
from ctxsieve.core.redaction import redact_text
from ctxsieve.fetch.page import fetch
from ctxsieve.sieve.digest import build, sampling
from ctxsieve.store import documents, savings
from ctxsieve.store.entries import StoredText
from ctxsieve.store.project_store import Store

_WHOLE_BYTES = 3072
_MAX_PREVIEWS = 4  # with more pages than this, the reply has only their handles


@dataclass(frozen=True)
class Request:
    url: str
    source: str = ""

    @property
    def label(self) -> str:
        return f"{self.source}::{self.url}" if self.source else self.url

    def key(self, strict: bool) -> str:
        # A strict fetch must not be answered with a page that a lax one let in.
        return f"{'strict' if strict else ''} page {self.url.partition('#')[0]}"


def fetch_all(store: Store, requests: list[Request], ttl_ms: int, concurrency: int, session: str) -> tuple[str, bool]:
    """The reply, and whether any page failed, which stops no other. One younger than `ttl_ms` is not fetched again."""
    strict = store.settings.fetch_strict
    unique = list({request.key(strict): request for request in requests}.values())
    cached = {
        request: entry
        for request in unique
        if (entry := documents.find(store, request.key(strict))) and 0 <= (time.time() - entry.created) * 1000 < ttl_ms
    }
    out = []
    failed = False
    with ThreadPoolExecutor(concurrency) as pool:
        downloads = {r: pool.submit(fetch, r.url, strict) for r in unique if r not in cached}
        for request in unique:
            url = shorten(redact_text(request.url), 200)
            if entry := cached.get(request):
                if request.source:
                    documents.relabel(store, entry, request.label)
                if session:
                    savings.record(store, session, savings.CACHE_HITS, 0, 0)
                out.append(f"{_heading(entry, url)} From the cache, {age(entry.created)}; force fetches it again.")
                continue
            try:
                page = downloads.pop(request).result()
                data = page.text.encode(errors="replace")
                with documents.lock(store):
                    entry = documents.put(store, [data], request.label, request.key(strict))
            except CtxError as error:
                failed = True
                out.append(f"[ctx] Failed: {url}: {redact_text(str(error))}")
                continue
            out.append(_heading(entry, f"{shorten(page.title, 100)} <{url}>".lstrip()))
            if len(unique) <= _MAX_PREVIEWS:
                out.append(_preview(entry))
    documents.compact_index(store)
    return "\n".join(out), failed


def _heading(entry: StoredText, name: str) -> str:
    size = f"{counted(entry.lines, 'line')}, {human_size(entry.size)}"
    return f"[ctx] {name}: {size}, in {entry.handle}; use ctx_search or ctx_show."


def _preview(entry: StoredText) -> str:
    if entry.size <= _WHOLE_BYTES:
        return entry.read().rstrip()
    return build.body(sampling.load(entry), entry.size, scale=1, is_data=True) or ""
