"""Answering "who calls X?" with the places that call it."""

from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query.named_matches import NamedMatch
from ctxsieve.finder.query.prompt import Prompt
from ctxsieve.finder.query.results import FindResult


def answer(
    location: IndexLocation, index: CodeIndex, prompt: Prompt, named: list[NamedMatch], limit: int, always: bool
) -> FindResult | None:
    """None leaves the prompt to the rest of the search."""
    return None
