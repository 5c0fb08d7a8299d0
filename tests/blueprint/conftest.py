import pytest
from click.testing import CliRunner
from rig.planned import Planned

from ctxsieve.cli.app import ctx


@pytest.fixture
def repo(project):
    return Planned(project)


@pytest.fixture
def cli():
    """The command line, run in this process."""

    def run(*arguments, status=0):
        done = CliRunner().invoke(ctx, [*map(str, arguments)])
        assert done.exit_code == status, done.output
        assert "a bug in ctx" not in done.stderr
        return done

    return run
