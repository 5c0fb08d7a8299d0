"""Every language, on its real runtime."""

import json
import os
import subprocess
import venv
from pathlib import Path

import pytest
from support import need, posix_only

from ctxsieve.core.errors import CtxError
from ctxsieve.execute import programs
from ctxsieve.execute.runtimes import RUNTIMES

# The program; code that prints 42, writes to stderr and exits with 3; code that prints the file's variables; broken code.
SAMPLES = {
    "javascript": (
        "node",
        "console.log(6 * 7); console.error('oops'); process.exit(3)",
        "console.log([FILE_CONTENT_PATH, file_path, FILE_CONTENT].join('|'))",
        "let = = 1",
    ),
    "typescript": (
        "bun",
        "const n: number = 6 * 7; console.log(n); console.error('oops'); process.exit(3)",
        "const all: string[] = [FILE_CONTENT_PATH, file_path, FILE_CONTENT]; console.log(all.join('|'))",
        "const n: = 1",
    ),
    "python": (
        "python3",
        "from __future__ import annotations\nimport sys\nprint(6 * 7)\nprint('oops', file=sys.stderr)\nsys.exit(3)",
        "for _ in [1]:\n    print(FILE_CONTENT_PATH, file_path, FILE_CONTENT, sep='|')",
        "def (",
    ),
    "shell": (
        "bash",
        "echo $((6 * 7)); echo oops >&2; exit 3",
        '#!/bin/bash\nprintf "%s|%s|%s\\n" "$FILE_CONTENT_PATH" "$file_path" "$FILE_CONTENT"',
        "fi",
    ),
    "ruby": (
        "ruby",
        "puts 6 * 7; warn 'oops'; exit 3",
        "puts [FILE_CONTENT_PATH, file_path, FILE_CONTENT].join('|')",
        "end",
    ),
    "go": (
        "go",
        'fmt.Println(6 * 7); fmt.Fprintln(os.Stderr, "oops"); os.Exit(3) // not time.Now',
        'fmt.Println(strings.Join([]string{FILE_CONTENT_PATH, file_path, FILE_CONTENT}, "|"))',
        "fmt.Println(nowhere)",
    ),
    "rust": (
        "rustc",
        'use std::process::exit;\nprintln!("{}", "6".parse::<i32>()? * 7); eprintln!("oops"); exit(3)',
        'println!("{}|{}|{}", file_content_path, file_path, file_content);',
        "nowhere();",
    ),
    "php": (
        "php",
        'echo 6 * 7, "\\n"; fwrite(STDERR, "oops\\n"); exit(3);',
        'echo "$FILE_CONTENT_PATH|$file_path|$FILE_CONTENT\\n";',
        "echo (;",
    ),
    "perl": (
        "perl",
        'print 6 * 7, "\\n"; warn "oops\\n"; exit 3',
        'use strict; use warnings; print "$FILE_CONTENT_PATH|$file_path|$FILE_CONTENT\\n"',
        "my = ;",
    ),
    "r": (
        "Rscript",
        "cat(6 * 7, fill = TRUE); message('oops'); quit(status = 3)",
        "writeLines(paste(FILE_CONTENT_PATH, file_path, FILE_CONTENT, sep = '|'))",
        "x <- )",
    ),
    "elixir": (
        "elixir",
        'IO.puts(6 * 7); IO.puts(:stderr, "oops"); exit({:shutdown, 3})',
        'IO.puts(Enum.join([file_content_path, file_path, file_content], "|"))',
        "1 + )",
    ),
    "csharp": (
        "dotnet",
        'Console.WriteLine(new[] { 40, 2 }.Sum()); Console.Error.WriteLine("oops"); return 3;',
        'Console.WriteLine($"{FILE_CONTENT_PATH}|{file_path}|{FILE_CONTENT}");',
        "Nowhere();",
    ),
}
CONTENT = "quotes ' \" ` \\ $(exit 9) #{x} ${y}\n한글 é"
each_language = pytest.mark.parametrize("language", RUNTIMES)


@pytest.fixture
def file(home):
    path = home / "it's a $file.txt"
    path.write_bytes(CONTENT.encode())
    return str(path)


@each_language
def test_output_and_status_come_back_and_no_file_is_left(run, language, project, temp):
    program, code, _, _ = SAMPLES[language]
    need(program)
    done = run(language, code)
    assert (sorted(done.text.split()), done.exit_code, done.stderr.strip()) == (["42", "oops"], 3, b"oops")
    assert (done.ended_by, done.left_child, done.still_running) == ("", False, False)
    assert os.listdir(project) == [".git"]
    assert not list(temp.glob("ctx-run-*"))


@each_language
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=posix_only)], ids=["plain", "sandboxed"])
def test_the_file_is_predefined(run, language, file, sandbox, request):
    program, _, code, _ = SAMPLES[language]
    need(program)
    if sandbox:
        request.getfixturevalue("sandbox_program")
    done = run(language, code, file=file, sandbox=sandbox, network=False)
    assert (done.text, done.exit_code, done.left_child) == (f"{file}|{file}|{CONTENT}\n", 0, False)


@pytest.mark.parametrize("language", [language for language in RUNTIMES if language != "r"])
def test_a_syntax_error_names_its_true_line(run, language, file):
    program, _, _, broken = SAMPLES[language]
    need(program)
    done = run(language, "\n" * 76 + broken, file=file)
    assert done.exit_code
    assert any(mark in done.text for mark in (":77", "line 77", "(77,")), done.text


def test_a_syntax_error_in_r_fails(run):
    need("Rscript")
    done = run("r", SAMPLES["r"][3])
    assert done.exit_code
    assert b"unexpected" in done.stderr


@pytest.mark.parametrize(
    ("language", "code"),
    [
        (
            "go",
            '// A program.\npackage main\nimport ("fmt"; "os")\nfunc main() { fmt.Println(len(FILE_CONTENT) > 0); os.Exit(0) }',
        ),
        ("go", "func full() bool { return len(FILE_CONTENT) > 0 }\nfunc main() { fmt.Println(full()) }"),
        ("go", 'import (\n\t"fmt"\n)\nimport "unicode/utf8"\n\nfmt.Println(utf8.ValidString(FILE_CONTENT))'),
        (
            "rust",
            '#![allow(unused)]\nfn full(s: &str) -> bool { !s.is_empty() }\nfn main() -> std::io::Result<()> {\nprintln!("{}", full(&file_content)); Ok(()) }',
        ),
        ("php", '\n<?php\ndeclare(strict_types=1);\nnamespace App;\necho $FILE_CONTENT ? "true\\n" : "";'),
        (
            "csharp",
            'using System;\nclass P { static void Main() { Console.WriteLine(FILE_CONTENT != "" ? "true" : ""); } }',
        ),
    ],
)
def test_whole_programs_and_snippets_with_imports(run, language, code, file):
    need(SAMPLES[language][0])
    assert run(language, code, file=file).text == "true\n"


@pytest.mark.parametrize("language", [name for name in SAMPLES if name != "python"])  # ctx has a Python of its own
def test_a_missing_runtime_is_named_with_the_way_to_get_it(start, language, monkeypatch, temp):
    monkeypatch.setenv("PATH", str(temp))
    with pytest.raises(CtxError, match=rf"{language}.*{SAMPLES[language][0]}.*Install"):
        start(language, "")
    assert not os.listdir(temp)


@pytest.mark.parametrize(
    ("language", "options", "error"),
    [
        ("cobol", {}, "Choose from"),
        ("shell", {"cwd": "gone"}, "no such folder"),
        ("shell", {"file": "gone"}, "no such file"),
    ],
)
def test_code_that_cannot_start_says_why(start, language, options, error):
    with pytest.raises(CtxError, match=error):
        start(language, "", **options)


@pytest.fixture
def packages(project):
    """A project with a package of each kind and modules of its own, and a folder to work in."""
    for name, text in {
        "node_modules/old/index.js": "module.exports = 1",
        "node_modules/new/package.json": json.dumps({"name": "new", "type": "module", "exports": "./index.js"}),
        "node_modules/new/index.js": "export default 2",
        "package.json": "{}",
        "above.mjs": "export default 3",
        "app/beside.cjs": "module.exports = 4",
        "app/.env": "FROM_DOTENV=1",
    }.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    return str(project / "app")


@posix_only
@pytest.mark.parametrize(
    ("language", "installed"),
    [
        ("javascript", {"node": "node"}),
        ("javascript", {"bun": "bun"}),
        ("typescript", {"bun": "bun"}),
        ("typescript", {"tsx": "tsx", "node": "node"}),
        ("typescript", {"deno": "deno"}),
        ("typescript", {"node": "node-recent"}),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_require_import_and_await_reach_the_project(run, only, packages, language, installed, file):
    only(**installed)
    code = f"""#!/usr/bin/env node
        import two from "new";
        import three from "../above.mjs";
        const one{": number" if language == "typescript" else ""} = await Promise.resolve(require("old"));
        console.log([one, two, three, require("./beside.cjs"), FILE_CONTENT.length, process.env.FROM_DOTENV].join());
    """
    assert run(language, code, cwd=packages, file=file).text == f"1,2,3,4,{len(CONTENT)},\n"
    assert sorted(os.listdir(packages)) == [".env", "beside.cjs"]
    own_require = 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);'
    assert run(language, own_require + 'console.log(require("old") + "")').text == "1\n"


@posix_only
@pytest.mark.parametrize("runtime", ["node", "bun"])
def test_plain_javascript_need_not_be_strict(run, only, packages, runtime):
    only(**{runtime: runtime})
    assert (
        run("javascript", "total = require('old') + require('./beside.cjs'); console.log(total)", cwd=packages).text
        == "5\n"
    )


@posix_only
@pytest.mark.parametrize("runtime", ["node", "bun"])
def test_javascript_that_exits_at_once_loses_no_output(run, only, runtime):
    only(**{runtime: runtime})
    assert len(run("javascript", "console.log('x'.repeat(9e6)); process.exit(1)").text) == 9_000_001


def test_bun_is_preferred(run):
    need("bun"), need("node")
    assert run("javascript", "console.log(typeof Bun)").text == "object\n"


@posix_only
def test_a_node_that_cannot_strip_types_is_not_used_for_typescript(start, only):
    only(node="node")
    if subprocess.run(["node", "--experimental-strip-types", "-e", "0"], capture_output=True, check=False).returncode:
        with pytest.raises(CtxError, match=r"Node\.js 22\.6"):
            start("typescript", "")
    else:
        assert b"".join(start("typescript", "console.log('1' as string)").output()) == b"1\n"


@pytest.mark.parametrize("name", [".venv", "venv"])
def test_python_uses_the_projects_environment_and_modules(run, project, name):
    venv.create(project / name, symlinks=os.name != "nt")
    for path in ("top.py", "src/packaged.py", "work/near.py"):
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).touch()
    done = run("python", "import sys, top, packaged, near; print(sys.prefix)", cwd=str(project / "work"))
    assert Path(done.text.strip()) == project / name


def test_a_python_traceback_holds_only_the_script(run):
    done = run("python", "def f():\n    1 / 0\nif __name__ == '__main__':\n    f()")
    assert done.text.count("File ") == done.text.count("script.py") == 2


def test_wsl_and_store_stubs_are_passed_over():
    assert programs.holds_windows_stubs("C:\\WINDOWS\\System32\\")
    assert programs.holds_windows_stubs(r"C:\Users\a\AppData\Local\Microsoft\WindowsApps")
    assert not programs.holds_windows_stubs(r"C:\Program Files\Git\bin")


@pytest.mark.parametrize("code", ["import" + " " * 1_000_000, ";fn main()" * 100_000], ids=["spaces", "no body"])
def test_long_odd_code_does_not_send_a_pattern_backtracking(code):
    for language in ("go", "rust"):
        assert code in next(iter(RUNTIMES[language].files(code, False).values()))
