import pytest
from support import open_store

from ctxsieve.memory import log
from ctxsieve.memory.log import LogEntry


@pytest.fixture
def store():
    with open_store() as store:
        yield store


def test_a_snapshot_is_due_from_a_compaction_until_it_is_given(store):
    assert not log.is_snapshot_due(store, "s1", "")
    log.append(store, "codex", "s1", "", 1.0, [LogEntry(log.COMPACTION), LogEntry(log.READ, "a.py")])
    assert log.is_snapshot_due(store, "s1", "")
    assert not log.is_snapshot_due(store, "s1", "subagent")
    log.append(store, "codex", "s1", "", 2.0, [LogEntry(log.SNAPSHOT)])
    assert not log.is_snapshot_due(store, "s1", "")


@pytest.mark.parametrize(("session", "host"), [("s1", "codex"), ("s2", "")])
def test_the_host_of_a_conversation(store, session, host):
    log.append(store, "codex", "s1", "", 1.0, [LogEntry(log.READ, "a.py")])
    assert log.host_of(store, session) == host


def test_the_host_is_unknown_if_the_log_cannot_be_read(store):
    log.append(store, "codex", "s1", "", 1.0, [LogEntry(log.READ, "a.py")])
    store.db.execute("DROP TABLE events")
    assert log.host_of(store, "s1") == ""
