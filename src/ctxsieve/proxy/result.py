"""A tool's result as MCP sends it: the text that may be shortened, and the reply with a digest in its place."""

import json

from ctxsieve.core.formatting import byte_size
from ctxsieve.installer.json_edit import JsonText


class Result:
    def __init__(self, reply: str) -> None:
        self._document = JsonText(reply)
        fields = self._document.get(["result"], dict)
        self._blocks = fields["content"]
        texts = [block for block in self._blocks if _is_text(block)]
        # Among images, a short text may be a caption, and must stay where it is.
        is_all_text = len(texts) == len(self._blocks)
        self._chosen = texts if is_all_text else sorted(texts, key=lambda block: len(block["text"]))[-1:]
        self.text = "\n".join(block["text"] for block in self._chosen)
        self.failed = bool(fields.get("isError"))
        self._structured = fields.get("structuredContent")

    @property
    def structured_bytes(self) -> int:
        return 0 if self._structured is None else byte_size(json.dumps(self._structured, ensure_ascii=False))

    @property
    def is_copy_of_structured(self) -> bool:
        """Hosts then send only one of the two, so a digest would come on top of the whole."""
        try:
            return self._structured is not None and json.loads(self.text) == self._structured
        except (ValueError, RecursionError):
            return False

    def reply_with(self, digest: str) -> str:
        """Every byte outside `content` stays as it was."""
        first, *others = self._chosen
        dropped = {*map(id, others)}
        kept = [block for block in self._blocks if id(block) not in dropped]
        blocks = [{**block, "text": digest} if block is first else block for block in kept]
        start, end = self._document.span(["result", "content"])
        return self._document.text[:start] + json.dumps(blocks) + self._document.text[end:]


def _is_text(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)
