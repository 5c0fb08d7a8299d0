"""`ctx build`, in starts of an empty Python"""

from timing import CTX, FLOOR, Home, ratio, row

BODY = (
    "Totals are kept in whole cents, and a coupon applies to the order as a whole.\n" * 8
    + "\n- one coupon an order\n- no coupon on gift cards\n\n```sh\n# try it\nmake cart\n```\n\n"
)
COMMANDS = {
    "--slice, 100 KB doc": [*CTX, "build", "--slice", "PRD.md > Topic 100"],
    "--outline, 100 KB doc": [*CTX, "build", "--outline", "PRD.md"],
    "--auto-phase, 2,000 entries": [*CTX, "build", "--auto-phase"],
    "the same, --into": [*CTX, "build", "--auto-phase", "--into", "AGENTS.md"],
}


def prepare(home):
    home.run([*CTX, "init"])
    entry = "- 2026-03-02 09:14:05 UTC [Verified: 3 files changed] ({}) Phase {} went as planned\n"
    docs = {
        "PRD.md": (f"## Topic {n}\n{BODY}" for n in range(140)),
        "Phase_file.md": (f"## Phase {n}\n{BODY}" for n in range(21)),
        "Memory_Ledger.md": (entry.format("in_progress" if n % 4 else "completed", n // 100) for n in range(2000)),
    }
    for name, parts in docs.items():
        (home.project / "Docs" / name).write_text("".join(parts), encoding="utf-8")


def measure(options):
    with Home() as home:
        prepare(home)
        for name, command in COMMANDS.items():
            rounds = [(home.run(command)[0], home.run(FLOOR)[0]) for _ in range(options.rounds)]
            row(name, f"{ratio(*zip(*rounds, strict=True)):.1f} x")
