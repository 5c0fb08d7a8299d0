"""What an output is: a diff, search hits, source code, reference text, prose, or something that a program wrote."""

from ctxsieve.core import filetypes
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.command_kind import CommandKind
from ctxsieve.sieve.digest import failure_points
from ctxsieve.sieve.digest.selection import LineSelection
from ctxsieve.sieve.digest.shapes import testrun

UNIFIED = "unified"
OTHER_DIFF = "other"
_NORMAL_HUNK = lazy(r"[\d,]+[acd][\d,]+")
_LINK = lazy(r'"(?:\w*url|href|self)": ?"https?://[^"]*"')
_KEYWORDS = tuple(
    "def class import from func fn function return const let var if for else package use pub public private static "
    "export end #include".split()
)
_CODE = lazy(rf"\s*+(?:\d+\s+)?(?:(?:{'|'.join(_KEYWORDS)})\b(?:.*[{{(:;)=]|\s*\S*$)|[}})\]]+[;,]?$|.*\) ?\{{$)")
_OPTION = lazy(r"(?:[ \t│]++(?:\* ++)?-|-(?=-))-?\w[\w-]*+(?:$|[ ,=\[].*[^\\]$)")
_MANUAL_TITLE = lazy(r"(\S+\(\d\w*\))\s.*\s\1$")
_MANUAL_STARTS = ("Help on ", "GROUP: ", "KIND: ")
_DECLARATION = lazy(
    r"(?i:create|alter) (?i:table|view|(?:unique )?index|type|sequence|function|trigger) "
    r"|(?:extend )?(?:type|input|enum|interface|message|service|model) \w[^=]*\{$"
)
_COLUMNS = lazy(r"(?i)[ |│]*+(?:\w+ *[|│] *)*(?:column|field)(?:_name)? *[|│] *(?:data_|column_)?type\b")
_SCHEMA_SIGNS = ('"openapi":', '"swagger":', "\nopenapi: ", "\nswagger: ", '"__schema"', "openAPIV3Schema")
_SENTENCE_ENDS = tuple(".!?:。！？：।؟")
_LAST_LINES = 10
_PARAGRAPH = 300  # characters
_LIST_MARKS = ("- ", "* ", "> ", "| ", "#")


def diff_form(selection: LineSelection) -> str:
    """UNIFIED, OTHER_DIFF for a form whose changed lines cannot be told from the rest, or '' for no diff."""
    text = selection.text
    if "@" in text and "\n@@" in text and "\n+++ " in text:
        from ctxsieve.sieve.digest.shapes import diff

        if diff.is_diff(selection):
            by_word = "-word" in selection.command or ("-]{+" in text and "\n-" not in text.replace("\n--- ", ""))
            return OTHER_DIFF if by_word or "\n@@@ " in text else UNIFIED
    hunks = (line for line in selection.lines[:4] if line[:1].isdigit() and " " not in line)
    normal = any(map(_NORMAL_HUNK.fullmatch, hunks)) and ("\n< " in text or "\n> " in text)
    return OTHER_DIFF if normal or "\n***************\n*** " in text else ""


def is_source(selection: LineSelection) -> bool:
    sample = [line for line in selection.sample(100) if len(line) < 300]
    # Most output is ruled out by how its lines start and end, without the pattern.
    likely = [line for line in sample if line[-1] in "{})];," or line.lstrip("0123456789 \t").startswith(_KEYWORDS)]
    threshold = max(8, len(sample)) / 4
    return (
        not selection.failed and len(likely) > threshold and sum(bool(_CODE.match(line)) for line in likely) > threshold
    )


def is_mostly_links(selection: LineSelection) -> bool:
    """Is it an API's reply of which a good part is addresses of other resources?"""
    text = selection.text
    links = _LINK.findall(text) if text[:1] in "{[" and len(text) < 20_000 else []
    return len(links) >= 8 and sum(map(len, links)) * 3 > len(text)


def is_hits(selection: LineSelection) -> bool:
    """Does it look like the output of `grep -n`, though the command does not say so?"""
    sample = selection.sample()
    if sum(line.partition(":")[2].partition(":")[0].isdigit() for line in sample) * 10 < len(sample):
        return False
    from ctxsieve.sieve.digest.shapes import grep

    return not selection.failed and grep.looks_like_hits(selection)


def is_for_reading(selection: LineSelection, command: CommandKind) -> bool:
    """Was it written for people to read, so that no summary can stand for it?"""
    if command.searches:
        return False
    contents = {filetypes.content_of(file) for file in command.files}
    if filetypes.LOG in contents or _is_timestamped(selection):
        return False
    if command.asks_for_reference and not selection.failed:
        return True
    is_written = contents == {filetypes.WRITTEN} and not selection.text.startswith("<?xml")
    is_text_file = filetypes.UNKNOWN in contents and not is_machine_made(selection)
    is_reference = _is_help(selection) or _is_schema(selection)
    is_text = is_written or is_text_file or is_reference or _is_prose(selection, command.is_command)
    if not is_text or testrun.is_test_run(selection):
        return False
    return is_written or is_reference or not any(map(failure_points.gave_up, selection.lines[-_LAST_LINES:]))


def _is_help(selection: LineSelection) -> bool:
    """Is it a manual page, or is a good part of it options with their descriptions?"""
    first = selection.text[:300].lstrip().partition("\n")[0].rstrip()
    if (
        first.startswith(_MANUAL_STARTS)
        or " // import " in first
        or (first.endswith(")") and _MANUAL_TITLE.match(first))
    ):
        return True
    sample = selection.sample(200)
    dashed = {line for line in sample if line.lstrip(" \t│*")[:1] == "-" and line.lstrip(" \t│*-")[:1].isalpha()}
    if len(dashed) < max(6, len(sample) / 10):
        return False
    options = sum(bool(_OPTION.match(line.rstrip())) for line in dashed)
    in_words = sum(line.strip().count(" ") >= 4 for line in sample)
    return options >= max(6, len(sample) / 10) and in_words * 3 > len(sample)


def _is_schema(selection: LineSelection) -> bool:
    """Does it declare the tables of a database, or the types of an API or of a JSON document?"""
    head = "\n" + selection.text[:3000]
    if any(sign in head for sign in _SCHEMA_SIGNS):
        return True
    if '"properties"' in head and head.count('"type"') >= 3 and head.count('"string"') + head.count('"object"') >= 3:
        return True
    if "type" in head[:400].lower() and any(_COLUMNS.match(line[:200]) for line in selection.lines[:4]):
        return True
    if not any(sign in head for sign in ("\nCREATE ", "\ncreate ", " {\n")):
        return False
    outer = [line for line in selection.lines[:2000] if line[:1].isalpha() and not line.startswith("SET ")]
    return len(outer) >= 3 and sum(bool(_DECLARATION.match(line[:300])) for line in outer) * 2 > len(outer)


def _is_prose(selection: LineSelection, is_command: bool) -> bool:
    """Is it a document: sentences in any language, perhaps with headings, lists and examples of code?"""
    text = selection.text
    if selection.failed or "[ref=" in text or "uid=" in text[:2000] or text.startswith("commit "):
        return False
    # A build may print a whole licence, so lines from all over are judged. Blocks of code need theirs in order.
    lines = selection.lines[:400] if "\n```" in text else selection.sample(150)
    if text[:1] in "{[" and not is_command:  # a tool may wrap a page in JSON
        lines = text[:40_000].replace("\\n", "\n").split("\n")
    has_headings = sum(line.startswith(("# ", "## ", "### ", "#### ", "```")) for line in lines) >= 3
    has_headings = has_headings or text.count("\n## ") >= 3
    total = written = 0
    in_code = False
    for line in filter(None, map(str.strip, lines)):
        in_code ^= line.startswith("```")
        total += len(line)
        if in_code or (has_headings and line.startswith(_LIST_MARKS)) or _is_sentence(line):
            written += len(line)
    if has_headings:
        return written * 2 > total
    # A log may be all sentences too, but it starts them with the same few words.
    openings = [_opening(line) for line in lines if line.strip()]
    return written > total * 0.6 and len(set(openings)) * 2 > len(openings)


def _opening(line: str) -> str:
    """The first words of a sentence, or all the words of a paragraph."""
    words = line.split() if len(line) > _PARAGRAPH and ". " in line else line.split(None, 3)[:3]
    return " ".join(filter(str.isalpha, words))


def _is_sentence(line: str) -> bool:
    """Is it a line of running text? One that is wrapped need not end as a sentence does."""
    if not (line.endswith(_SENTENCE_ENDS) or ". " in line or ", " in line or "。" in line):
        return False
    start = line[:200]
    return len(line) > 12 and (sum(map(str.isalpha, start)) + start.count(" ")) * 100 > len(start) * 85


def _is_timestamped(selection: LineSelection) -> bool:
    sample = selection.sample()
    return sum(line[:24].count(":") >= 2 and sum(map(str.isdigit, line[:24])) >= 8 for line in sample) * 2 > len(sample)


def is_machine_made(selection: LineSelection) -> bool:
    """Is a file whose name tells nothing a log or a report, rather than something that a person wrote?"""
    keys = [key for key in selection.keys if key.strip()]
    return len(set(keys)) * 3 < len(keys) or _is_timestamped(selection) or testrun.is_test_run(selection)
