import pytest
from rig.client import serve


@pytest.fixture
def server():
    with serve() as session:
        yield session
