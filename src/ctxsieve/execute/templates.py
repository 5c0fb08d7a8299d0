"""Turning a piece of code into the files that its runtime needs.

Each function takes the code and whether to define FILE_CONTENT, and returns file names with their text, the
script first. The file's path arrives in the variable CTX_FILE, and that of its text as UTF-8 in CTX_TEXT.
What is added never moves the code to other line numbers.
"""

import json
import re
from pathlib import Path

from ctxsieve.core.errors import CtxError
from ctxsieve.execute import programs

Files = dict[str, str]

# Unless its pipes block, Node drops what is unwritten when the code calls process.exit.
_NODE_PRELUDE = """Object.assign(globalThis, { require, __dirname, __filename });
if (!globalThis.Bun) for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);
"""
_NODE_FILE = """globalThis.file_path = globalThis.FILE_CONTENT_PATH = process.env.CTX_FILE;
globalThis.FILE_CONTENT = require("node:fs").readFileSync(process.env.CTX_TEXT, "utf8");
"""


def javascript(code: str, has_file: bool) -> Files:
    # A module is strict, so code that does not need to be one runs as CommonJS.
    return _node("mjs" if re.search(r"\b(?:import|export|await)\b", code) else "cjs", code, has_file)


def typescript(code: str, has_file: bool) -> Files:
    return _node("mts", code, has_file)


def _node(extension: str, code: str, has_file: bool) -> Files:
    load = 'import "./ctx-prelude.cjs"; '
    if extension == "cjs":
        strict = '"use strict"; ' if re.match(r"""\s*["']use strict""", code) else ""
        load = strict + 'require("./ctx-prelude.cjs"); '
    return {
        f"ctx-script.{extension}": load + _without_shebang(code),
        "ctx-prelude.cjs": _NODE_PRELUDE + (_NODE_FILE if has_file else ""),
    }


def _without_shebang(code: str) -> str:
    return re.sub(r"\A#!(?!\[).*", "", code)


_PYTHON_LAUNCHER = """def launch():
    import os, sys

    root, script = sys.argv[1:]
    sys.argv[:] = [script]
    sys.path[0] = os.getcwd()
    sys.path += [root, os.path.join(root, "src")]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    names = globals()
    del names["launch"]
    names["__file__"] = script
    if "CTX_FILE" in os.environ:
        names["file_path"] = names["FILE_CONTENT_PATH"] = os.environ["CTX_FILE"]
        with open(os.environ["CTX_TEXT"], encoding="utf-8", errors="replace") as file:
            names["FILE_CONTENT"] = file.read()

    def report(kind, error, trace):
        trace = trace.tb_next and trace.tb_next.tb_next
        sys.__excepthook__(kind, error.with_traceback(trace), trace)

    with open(script, "rb") as file:
        source = file.read()
    sys.excepthook = report
    exec(compile(source, script, "exec"), names)


launch()
"""


def python(code: str, has_file: bool) -> Files:
    return {"script.py": code, "launcher.py": _PYTHON_LAUNCHER}


def shell(code: str, has_file: bool) -> Files:
    variables = 'file_path=$CTX_FILE FILE_CONTENT_PATH=$CTX_FILE FILE_CONTENT=$(cat "$CTX_TEXT"); '
    return {"script.sh": variables + code if has_file else code}


_RUBY_FILE = """FILE_CONTENT_PATH = ENV["CTX_FILE"]
FILE_CONTENT = File.read(ENV["CTX_TEXT"], encoding: "UTF-8").scrub
def file_path; FILE_CONTENT_PATH; end
"""


def ruby(code: str, has_file: bool) -> Files:
    return {"script.rb": code, "prelude.rb": "$stdout.sync = true\n" + (_RUBY_FILE if has_file else "")}


# The packages that a Go snippet may use without importing them, each with a function to count as its use.
_GO_PACKAGES = {
    "bufio": "NewReader",
    "bytes": "Equal",
    "encoding/csv": "NewReader",
    "encoding/json": "Marshal",
    "errors": "New",
    "fmt": "Sprint",
    "io": "Copy",
    "math": "Abs",
    "os": "Exit",
    "os/exec": "Command",
    "path/filepath": "Join",
    "regexp": "Compile",
    "sort": "Ints",
    "strconv": "Itoa",
    "strings": "Join",
    "sync": "NewCond",
    "time": "Now",
}
_GO_IMPORTS = re.compile(r'(?:(?:\s|//.*\n)*import\s*+(?:\([^)]*\)|[\w.]*\s*"[^"]*");?)*')
_GO_FILE = """var FILE_CONTENT_PATH, file_path = os.Getenv("CTX_FILE"), os.Getenv("CTX_FILE")
var FILE_CONTENT = func() string {
	content, err := os.ReadFile(os.Getenv("CTX_TEXT"))
	if err != nil {
		panic(err)
	}
	return string(content)
}()
"""


def go(code: str, has_file: bool) -> Files:
    if not re.match(r"(?:\s|//.*\n|/\*(?s:.*?)\*/)*+package\s", code):
        code = _go_program(code)
    return {"script.go": code, "prelude.go": "package main\n" + (f'import "os"\n{_GO_FILE}' if has_file else "")}


def _go_program(code: str) -> str:
    found = _GO_IMPORTS.match(code)
    imports = found[0] if found else ""
    body = code[len(imports) :]
    added = ""
    uses = ""
    for path, function in _GO_PACKAGES.items():
        name = path.rpartition("/")[2]
        if re.search(rf"\b{name}\.[A-Z]", body) and not re.search(rf"\b{name}\b", imports):
            added += f'import "{path}"; '
            uses += f"var _ = {name}.{function}\n"
    if not re.search(r"(?m)(?:^|[;}])[ \t]*func main\(", body):
        body = f"func main() {{ {body}\n}}"
    return f"package main; {added}{imports.removesuffix(';') + '; ' if imports else ''}{body}\n{uses}"


_RUST_MAIN = re.compile(r"(?m)(?:^|[;}\]])[ \t]*(?:pub\s+)?fn\s+main\s*\(\s*\)[^{]{0,500}\{")
_RUST_FILE = (
    ' let file_path = std::env::var("CTX_FILE").unwrap(); let file_content_path = file_path.clone();'
    ' let file_content = std::fs::read(std::env::var("CTX_TEXT").unwrap()).unwrap();'
    " let file_content = String::from_utf8_lossy(&file_content).into_owned(); "
)


def rust(code: str, has_file: bool) -> Files:
    if not _RUST_MAIN.search(code):
        code = f"fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {{ {{ {code}\n}}; Ok(()) }}"
    return {"script.rs": _RUST_MAIN.sub(lambda main: main[0] + _RUST_FILE, code, count=1) if has_file else code}


_PHP_FILE = (
    "$file_path = $FILE_CONTENT_PATH = getenv('CTX_FILE');\n$FILE_CONTENT = file_get_contents(getenv('CTX_TEXT'));\n"
)


def php(code: str, has_file: bool) -> Files:
    # Space before the opening tag would be printed, so it goes behind the tag.
    code = _without_shebang(code)
    script = code if re.match(r"\s*<(?!\?php)", code) else "<?php " + re.sub(r"\A(\s*)<\?php", r"\1", code)
    launcher = f"<?php\n{_PHP_FILE if has_file else ''}require __DIR__ . '/script.php';\n"
    return {"script.php": script, "launcher.php": launcher}


_PERL_FILE = """our $file_path = our $FILE_CONTENT_PATH = $ENV{CTX_FILE};
our $FILE_CONTENT = do { open my $file, "<", $ENV{CTX_TEXT} or die "$file_path: $!\\n"; local $/; <$file> };
"""


def perl(code: str, has_file: bool) -> Files:
    return {"script.pl": f"$| = 1;\n{_PERL_FILE if has_file else ''}#line 1\n{code}"}


_R_FILE = (
    'file_path <- FILE_CONTENT_PATH <- Sys.getenv("CTX_FILE"); '
    'FILE_CONTENT <- readBin(Sys.getenv("CTX_TEXT"), "raw", file.size(Sys.getenv("CTX_TEXT"))); '
    'FILE_CONTENT <- iconv(list(FILE_CONTENT), "UTF-8", "UTF-8", sub = "byte"); '
)


def r(code: str, has_file: bool) -> Files:
    return {"script.R": f"{_R_FILE if has_file else ''}{code}\n"}


_ELIXIR_FILE = (
    'file_path = file_content_path = System.fetch_env!("CTX_FILE"); '
    'file_content = File.read!(System.fetch_env!("CTX_TEXT")); '
    "_ = {file_content, file_content_path}; "
)


def elixir(code: str, has_file: bool) -> Files:
    return {"script.exs": _ELIXIR_FILE + code if has_file else code}


_CSHARP_USINGS = ("", ".Collections.Generic", ".IO", ".Linq", ".Net.Http", ".Threading", ".Threading.Tasks")
_CSHARP_FILE = """global using static CtxFile;
static class CtxFile {
    public static string FILE_CONTENT_PATH = Environment.GetEnvironmentVariable("CTX_FILE");
    public static string file_path = FILE_CONTENT_PATH;
    public static string FILE_CONTENT = File.ReadAllText(Environment.GetEnvironmentVariable("CTX_TEXT"));
}
"""


def csharp(code: str, has_file: bool) -> Files:
    usings = "".join(f"global using System{name};\n" for name in _CSHARP_USINGS)
    return {"script.cs": _without_shebang(code), "prelude.cs": usings + (_CSHARP_FILE if has_file else "")}


def set_up_dotnet(dotnet: str, folder: str) -> dict[str, str]:
    """Write the compiler's references and the program's runtime settings to `folder`; say where the compiler is."""
    listed = re.findall(r"^(\d+)(\S+) \[(.+)\]", programs.run(dotnet, "--list-sdks")[1], re.MULTILINE)
    for major, rest, sdks in reversed(listed):
        packs = sorted(Path(sdks).parent.glob(f"packs/Microsoft.NETCore.App.Ref/*/ref/net{major}.0"))
        if packs and int(major) >= 6:
            references = "".join(f'-r:"{library}"\n' for library in packs[-1].glob("*.dll"))
            Path(folder, "references.rsp").write_text(references, encoding="utf-8")
            framework = {"name": "Microsoft.NETCore.App", "version": f"{major}.0.0-0"}
            settings = json.dumps({"runtimeOptions": {"framework": framework}})
            Path(folder, "script.runtimeconfig.json").write_text(settings, encoding="utf-8")
            return {"csc": str(Path(sdks, major + rest, "Roslyn", "bincore", "csc.dll"))}
    raise CtxError(f"Cannot run csharp: {dotnet} has no SDK of version 6 or later. Get one from dotnet.microsoft.com.")
