import pytest


@pytest.fixture
def transcripts(home):
    """Where Claude Code keeps one project's transcripts."""
    folder = home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    return folder
