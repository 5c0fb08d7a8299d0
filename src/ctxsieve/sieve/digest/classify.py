"""What an output is, judged by its text: a diff, source code, prose, or something that a program wrote."""

from ctxsieve.core.lazy_regex import lazy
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


def is_prose(selection: LineSelection) -> bool:
    """Is most of it paragraphs, no two alike, such as the comments on a pull request?"""
    paragraphs = {key: line for key, line in zip(selection.keys, selection.lines, strict=True) if len(line) > 160}
    wordy = [line for line in paragraphs.values() if ". " in line and line.count(" ") * 10 > len(line)]
    return not selection.failed and len(wordy) > 1 and sum(map(len, wordy)) * 2 > len(selection.text)


def is_machine_made(selection: LineSelection) -> bool:
    """Is a file whose name tells nothing a log or a report, rather than something that a person wrote?"""
    keys = [key for key in selection.keys if key.strip()]
    sample = selection.sample()
    timestamped = sum(line[:24].count(":") >= 2 and sum(map(str.isdigit, line[:24])) >= 8 for line in sample)
    return len(set(keys)) * 3 < len(keys) or timestamped * 2 > len(sample) or testrun.is_test_run(selection)
