"""What a file's name says about its content."""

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
_GENERATED_ENDINGS = tuple(".lock .lockfile .min.js .min.css .map .pb.go _pb2.py .g.dart .designer.cs".split())
_INSTRUCTIONS = frozenset(
    ["claude.md", "claude.local.md", "agents.md", "gemini.md", "skill.md", "copilot-instructions.md", ".cursorrules"]
)
_LOGS = frozenset(["log", "jsonl", "ndjson", "csv", "tsv"])
_DATA = frozenset(["json", "xml", "geojson", "har", "svg", "sarif"])
_GENERIC = frozenset(["", "txt", "out", "output", "err", "tmp", "dat"])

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
    return name in _LOCK_FILES or name.endswith(_GENERATED_ENDINGS) or ".generated." in name


def content_of(path: str) -> str:
    """LOG, DATA, WRITTEN or UNKNOWN."""
    if extension(path) in _LOGS:
        return LOG
    if extension(path) in _DATA or is_generated(path):
        return DATA
    return UNKNOWN if extension(path) in _GENERIC else WRITTEN


def is_machine_written(path: str, text: str) -> bool:
    """Is a big file data, a lock file, minified or generated, rather than something to be read?"""
    return looks_generated(path, text) or content_of(path) in (LOG, DATA)


def looks_generated(path: str, text: str) -> bool:
    head = text[:600].lower()
    generated = "@generated" in head or ("generated" in head and "do not edit" in head)
    minified = extension(path) in ("js", "css", "mjs") and len(text) > 500 * (text.count("\n") + 1)
    return generated or minified


def is_instructions(path: str) -> bool:
    return name_of(path) in _INSTRUCTIONS or extension(path) in ("mdc", "rules")
