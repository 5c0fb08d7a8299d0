"""Checking against git that every entry that was ever committed is still in the ledger."""

from ctxsieve.blueprint.ledger import entries
from ctxsieve.blueprint.ledger.changes import NoRepositoryError
from ctxsieve.blueprint.ledger.history import LedgerHistory
from ctxsieve.core.text import composed


def check(lines: list[str], history: LedgerHistory) -> tuple[int, dict[str, str], str]:
    """The number of committed entries, the lost ones with their commits, and the reason if none can be checked."""
    try:
        committed = {text: commit.id for text, commit in history.commits.items() if entries.parse([text])}
    except NoRepositoryError as error:
        return 0, {}, str(error)
    kept = {composed(line.rstrip()) for line in lines}
    lost = {text: commit for text, commit in sorted(committed.items()) if text not in kept}
    return len(committed), lost, ""
