"""The `ctx` command."""

import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        from ctxsieve.core.utf8_mode import restart_in_utf8

        restart_in_utf8()
    # Hooks run on every tool call, so they start before the command-line library is loaded.
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from ctxsieve.hooks import process

        process.main(sys.argv[2:])
    if sys.argv[1:] == ["statusline"]:  # and this runs after every message
        from ctxsieve.stats import statusline

        sys.exit(statusline.main())
    if sys.argv[1:2] == ["proxy"]:  # and this stays in memory, once for each server
        from ctxsieve.proxy.process import run_if_plain

        run_if_plain(sys.argv[2:])
    if sys.argv[1:] == ["mcp"]:  # before its slow imports, since a proxy may have a result by then
        from ctxsieve.proxy import way_back

        way_back.announce()
    try:
        from ctxsieve.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
