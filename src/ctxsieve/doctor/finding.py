"""What a check finds."""

from __future__ import annotations

from dataclasses import dataclass

OK, WARN, FAIL = "OK", "WARN", "FAIL"


@dataclass(frozen=True)
class Finding:
    level: str
    text: str
    fix: str = ""

    def __str__(self) -> str:
        return f"[{self.level}] {self.text}" + f"\n       Fix: {self.fix}" * bool(self.fix)
