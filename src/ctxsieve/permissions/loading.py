"""Permission rules as settings files hold them: `{"permissions": {"deny": ["Tool(pattern)"], ...}}`."""

from collections.abc import Iterable

from ctxsieve.core.errors import CtxError
from ctxsieve.permissions.sources import read


class Rule:
    def __init__(self, kind: str, text: str, base: str) -> None:
        self.kind = kind  # "deny", "ask" or "allow"
        self.text = text
        self.tool = text.partition("(")[0]
        self.base = base  # the folder that a `/path` pattern starts from
        self.pattern = text.partition("(")[2].removesuffix(")").strip()  # empty if the rule covers the whole tool


def load(sources: Iterable[tuple[str, str]], tool: str, kinds: tuple[str, ...]) -> list[Rule]:
    """The rules for `tool`, in the order of `kinds`. Raises CtxError if a file cannot be understood."""
    rules: list[Rule] = []
    exclusive: list[Rule] = []  # an administrator may switch off everybody else's allow rules
    is_exclusive = False
    for file, base in sources:
        try:
            if not isinstance(document := read(file), dict):
                raise TypeError("it is not an object")
            permissions = document.get("permissions", {})
            if not all(isinstance(permissions.get(kind, []), list) for kind in kinds):
                raise TypeError("rules must be given as a list")
            found = [Rule(kind, text.strip(), base) for kind in kinds for text in permissions.get(kind, [])]
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError, AttributeError, TypeError, RecursionError) as error:
            raise CtxError(f"cannot check the {tool} rules in {file}: {error}. Repair that file.") from error
        rules += found
        if document.get("allowManagedPermissionRulesOnly") is True:
            is_exclusive = True
            exclusive += found
    if is_exclusive:
        rules = [rule for rule in rules if rule.kind != "allow" or rule in exclusive]
    return [rule for kind in kinds for rule in rules if rule.kind == kind and rule.tool == tool]
