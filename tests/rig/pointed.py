"""A project that is just big enough to get pointers, and a prompt that gets one."""

PROMPT = "Please explain round_cents. Never touch tax.py."
POINTER = "money.py:1-2"
RULE = f'- \\"{PROMPT}'


def prepare(project, ctx):
    (project / "money.py").write_text("def round_cents():\n    return 1\n", encoding="utf-8")
    for n in range(3):
        (project / f"part_{n}.py").write_text(f"def other_{n}():\n    pass\n", encoding="utf-8")
    ctx("find", "round_cents")
