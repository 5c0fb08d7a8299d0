"""`ctx run` and `ctx digest`."""

import os
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

import click

from ctxsieve.cli import output
from ctxsieve.core.settings import switched_off
from ctxsieve.execute.passthrough import Process, StartError
from ctxsieve.project import Project
from ctxsieve.sieve.pipeline import Digest
from ctxsieve.sieve.request import DigestRequest
from ctxsieve.sieve.stream import MAX_BYTES, digest_stream
from ctxsieve.store.blob import BLOCK_BYTES
from ctxsieve.store.project_store import Store


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(command: tuple[str, ...]) -> None:
    """Run COMMAND, print what a model would see, and exit with its status.

    Standard error is merged into standard output. Write `ctx run -- COMMAND...`; a single quoted
    argument such as 'make 2>&1 | grep -v ok' is given to the shell.

    \b
    Example:
      ctx run -- pytest -v
    """
    command_line = command[0] if len(command) == 1 else shlex.join(command)
    request = DigestRequest.of_command(command_line, os.getcwd(), MAX_BYTES, None)
    project = Project()
    with project.store_despite_settings() if switched_off() else project.store() as store:
        try:
            process = Process(command)
        except StartError as error:
            output.warn(str(error))
            sys.exit(error.status)
        process.forward_signals()

        def chunks() -> Iterator[bytes]:
            yield from process.output()
            request.set_exit_code(process.status)

        output.write(digest_stream(chunks(), request, store, output.warn, partial(_record_savings, project.session)))
        output.warn(*store.notices)
    if process.left_child:
        output.warn("the command left a child running; what it prints from now on is not captured")
    sys.exit(process.status)


@click.command()
@click.option("--command", default="", help="The command that gave this output; a hint.")
@click.option("--exit-code", type=int, help="Its exit status. Without it the digest says that it is unknown.")
@click.argument("file", type=click.File("rb"), default="-")
def digest(command: str, exit_code: int | None, file: BinaryIO) -> None:
    """Store FILE, or standard input, and print what a model would see of it.

    \b
    Example:
      ctx digest --command 'npm test' --exit-code 1 test.log
    """
    request = DigestRequest.of_command(command, os.getcwd(), MAX_BYTES, exit_code)
    if not command and os.path.isfile(file.name):
        request.label = file.name
    project = Project()
    with project.store() as store:
        chunks = iter(lambda: file.read(BLOCK_BYTES), b"")
        output.write(digest_stream(chunks, request, store, output.warn, partial(_record_savings, project.session)))
        output.warn(*store.notices)


def _record_savings(session: str, store: Store, request: DigestRequest, shown: Digest) -> None:
    if session:  # an agent ran this; a person saves no context
        from ctxsieve.stats.recording import record_savings

        record_savings(store, session, [(shown.original_size, request.failed, shown.handle)], shown.text)
