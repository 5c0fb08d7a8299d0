"""Reading the words that the index holds for one file. `extract` writes them."""

from functools import cached_property

FIRST_CHUNK = 48  # the character that stands for chunk 0


class Place:
    """A definition, or with no title some lines outside any."""

    def __init__(self, description: str) -> None:
        start, end, self.title = description.split(" ", 2)
        self.start, self.end = int(start), int(end)


class FileText:
    def __init__(self, names: str, chunks: str, postings: str) -> None:
        self.symbol_terms = names
        self._chunks = chunks
        self._postings = postings

    def uses(self, term: str) -> str:
        """For each use of `term`, the character that stands for its chunk."""
        start = self._postings.find(f"\n{term} ")
        return self._postings[start + len(term) + 2 : self._postings.find("\n", start + 1)] if start >= 0 else ""

    @cached_property
    def _descriptions(self) -> list[str]:
        return self._chunks.split("\n")

    def description(self, chunk: str) -> str:
        """The same for all the chunks of one definition. `Place` reads it."""
        return self._descriptions[ord(chunk) - FIRST_CHUNK]
