"""What a job's hook handler works with."""

from ctxsieve.conversation.events import Event
from ctxsieve.conversation.window import ContextWindow
from ctxsieve.core.formatting import byte_size
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store


class HookContext:
    def __init__(self, event: Event, store: Store) -> None:
        self.event = event
        self.store = store
        self.settings = store.settings
        self.window = ContextWindow(store, event)

    def count_injected(self, text: str) -> str:
        """Count `text` against the savings, and return it."""
        if text:
            savings.record(self.store, self.event.session, savings.INJECTED, 0, byte_size(text), self.event.time)
        return text
