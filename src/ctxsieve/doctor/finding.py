"""What a check finds."""

from dataclasses import dataclass

OK = "OK"
WARN = "WARN"
FAIL = "FAIL"


@dataclass(frozen=True)
class Finding:
    level: str
    text: str
    fix: str = ""

    def __str__(self) -> str:
        return f"[{self.level}] {self.text}" + (f"\n       Fix: {self.fix}" if self.fix else "")
