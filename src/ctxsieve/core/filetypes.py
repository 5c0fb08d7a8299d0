"""What kind of content a file has, going by its name and by a glance at its text."""

from ctxsieve.core.lazy_regex import lazy

SOURCE_EXTENSIONS = frozenset(
    "py pyi js jsx mjs cjs ts tsx mts cts vue svelte astro go rs java kt kts scala groovy c h cc cpp cxx hh hpp hxx "
    "cs fs rb php swift m mm dart zig lua ex exs erl hs ml clj r jl pl pm sh bash sql proto graphql tf sol".split()
)
# The source files that can be folded, under a language whose comments, strings and blocks look like theirs.
EXTENSIONS_BY_SYNTAX = {
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte go",
    "java": "java kt kts scala groovy gradle swift dart cs",
    "c": "c h cc cpp cxx hh hpp hxx m mm rs zig php sol",
    "shell": "sh bash zsh pl pm ps1 r",
    "python": "py pyi pyx",
    "ruby": "rb rake ex exs jl",
    "lua": "lua",
}
_LOCK_FILES = frozenset(["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json"])
_UNREADABLE_ENDINGS = (".lock", ".lockfile", ".min.js", ".min.css", ".map")
_GENERATED_SOURCE_ENDINGS = (".pb.go", "_pb2.py", ".g.dart", ".designer.cs")
_INSTRUCTIONS = frozenset(
    ["claude.md", "claude.local.md", "agents.md", "gemini.md", "skill.md", "copilot-instructions.md", ".cursorrules"]
)
_LOGS = frozenset(["log", "jsonl", "ndjson", "csv", "tsv"])
_DATA = frozenset(["json", "xml", "geojson", "har", "svg", "sarif", "trx"])
_PROJECT_FILES = frozenset(["package.json", "composer.json", "pom.xml", "build.xml", "androidmanifest.xml"])
_GENERIC = frozenset(["", "txt", "out", "output", "err", "tmp", "dat"])

# The name of a JSON member, or of an XML element that is one of a list of strings or settings.
_KEY = lazy(r'"([^"\n]{1,200})" ?:|<(?:string|plurals|data|property|entry|add) (?:name|key)="([^"\n]*)"|<(\w+)')
_SAMPLE_BYTES = 32_000
_MAX_USES_PER_KEY = 10  # on average; records repeat the same few keys far more often
_MINIFIED_LINE_BYTES = 500

LOG = "log"  # logs and rows
DATA = "data"  # may have been written by a program
WRITTEN = "written"  # by a person
UNKNOWN = "unknown"


def name_of(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower()


def extension(path: str) -> str:
    name = name_of(path)
    if (stem := name.rstrip("0123456789")).endswith((".", ".log")):  # app.log.1
        name = stem.removesuffix(".")
    return name.rpartition(".")[2] if "." in name[1:] else ""


def is_generated(path: str) -> bool:
    name = name_of(path)
    return _is_locked_or_minified(name) or name.endswith(_GENERATED_SOURCE_ENDINGS) or ".generated." in name


def _is_locked_or_minified(name: str) -> bool:
    return name in _LOCK_FILES or name.endswith(_UNREADABLE_ENDINGS)


def content_of(path: str) -> str:
    """LOG, DATA, WRITTEN or UNKNOWN. Generated source counts as WRITTEN, since it is read like any other."""
    if extension(path) in _LOGS:
        return LOG
    if name_of(path) in _PROJECT_FILES:
        return WRITTEN
    if extension(path) in _DATA or _is_locked_or_minified(name_of(path)):
        return DATA
    return UNKNOWN if extension(path) in _GENERIC else WRITTEN


def is_data(path: str, text: str) -> bool:
    """Is this a log, a lock file, minified code or a program's records, rather than something to be read?"""
    if content_of(path) == DATA:
        return not _looks_hand_written(path, text)
    return content_of(path) == LOG or _is_minified_code(path, text)


def _looks_hand_written(path: str, text: str) -> bool:
    """Settings, schemas and translations name many different things. Blank lines, too, are left only by people."""
    if extension(path) not in ("json", "xml") or is_generated(path) or _has_huge_lines(text):
        return False
    sample = text[:_SAMPLE_BYTES].replace("\r", "").strip()
    keys = _KEY.findall(sample)
    is_spaced = ">\n\n" in sample or ",\n\n" in sample
    return is_spaced or len(keys) < len(set(keys)) * _MAX_USES_PER_KEY


def is_machine_written(path: str, text: str) -> bool:
    """Is this data, or generated source?"""
    return is_data(path, text) or is_generated(path) or looks_generated(path, text)


def looks_generated(path: str, text: str) -> bool:
    head = text[:600].lower()
    return "@generated" in head or ("generated" in head and "do not edit" in head) or _is_minified_code(path, text)


def _is_minified_code(path: str, text: str) -> bool:
    return extension(path) in ("js", "css", "mjs") and _has_huge_lines(text)


def _has_huge_lines(text: str) -> bool:
    return len(text) > _MINIFIED_LINE_BYTES * (text.count("\n") + 1)


def is_instructions(path: str) -> bool:
    return name_of(path) in _INSTRUCTIONS or extension(path) in ("mdc", "rules")
