"""Recognising a command line whose whole output is the plain text of one file."""

from ctxsieve.shell.scanner import pipelines


class PrintedFile:
    def __init__(self, path: str, first: int, is_whole: bool = False) -> None:
        self.path = path
        self.first = first  # the number of the first line, or 0 if it is not known
        self.is_whole = is_whole


def printed_file(command_line: str) -> PrintedFile | None:
    """The file, if the line is just a `cat`, `head`, `tail` or `sed -n` of one."""
    found = pipelines(command_line)
    if len(found) != 1 or found[0][-1].writes:
        return None
    command, *filters = found[0]
    path = command.words[-1] if len(command.words) > 1 else "-"
    if path.startswith(("-", "~")) or any(character in path for character in "*?$`{"):
        return None
    if filters:  # as in `cat file | head`
        if len(filters) > 1 or command.program != "cat" or len(command.words) != 2:
            return None
        program, options = filters[0].program, filters[0].words[1:]
    else:
        program, options = command.program, command.words[1:-1]
    if program == "cat" and not options:
        return PrintedFile(path, 1, is_whole=True)
    if program in ("head", "tail") and all(option.lstrip("-n+").isdigit() or option == "-n" for option in options):
        return PrintedFile(path, 1 if program == "head" else 0)
    if program == "sed" and len(options) == 2 and options[0] == "-n" and options[1].endswith("p"):
        first, _, last = options[1][:-1].partition(",")
        if first.isdecimal() and len(first) < 9 and (last.isdecimal() or last in ("", "$")):
            return PrintedFile(path, int(first))
    return None
