import json
import subprocess

import pytest
from support import event

from ctxsieve.finder import on_demand
from ctxsieve.finder.index import background
from ctxsieve.hooks import runner
from ctxsieve.project import Project

FILES = {
    "shop/__init__.py": "from shop.money import round_cents\n",
    "shop/money.py": 'import decimal\n\n\ndef round_cents(amount):\n    """Round half to even."""\n    return round(amount, 2)\n',
    "shop/cart.py": (
        "from shop import round_cents\nfrom shop.coupons import Coupon\n\n\nclass Cart:\n    def total(self):\n"
        "        return round_cents(sum(self.prices))\n\n    def apply(self, coupon: Coupon):\n        self.prices.pop()\n"
    ),
    "shop/coupons.py": "class Coupon:\n    def is_expired(self, now):\n        # A discount expires at midnight.\n        return now > self.end\n",
    "shop/checkout.py": "from .cart import Cart\n\n\ndef pay(cart: Cart):\n    # round_cents is not needed here\n    return cart.total()\n",
    "shop/mailer.py": "import smtplib\n\n\ndef send_receipt(address):\n    # Retry the email with exponential backoff.\n    smtplib.SMTP()\n",
    "tests/test_money.py": "from shop.money import round_cents\n\n\ndef test_it():\n    assert round_cents(1)\n",
    "README.md": "# Shop\n\nDeployment needs a warehouse token.\n",
}


class Shop:
    """A small project in git, and the ways to ask about it."""

    def __init__(self, root):
        self.root = root
        self.started = []
        self.git("init", "-q", "-b", "main")
        for path, text in FILES.items():
            self.write(path, text)
        self.commit("Start the shop")

    def git(self, *arguments):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *who, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-qm", message)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode() if isinstance(text, str) else text)

    def answer(self, prompt, limit=10):
        return Project().find(prompt, limit, "s1", False, lambda *_: None)

    def find(self, prompt):
        return [pointer.file.path for pointer in self.answer(prompt).pointers]

    def text(self, prompt):
        return on_demand.render(self.answer(prompt))

    def send(self, payload):
        return json.loads(runner.run("claude-code", "", json.dumps(payload).encode()) or "{}").get(
            "hookSpecificOutput", {}
        )

    def prompt(self, text, session="s1"):
        return self.send(event("UserPromptSubmit", prompt=text, session_id=session)).get("additionalContext", "")


@pytest.fixture
def shop(project, data, monkeypatch):
    """Hooks that it runs in this process only note that they would start a refresh."""
    made = Shop(project)
    monkeypatch.setattr(background, "start", made.started.append)
    yield made
    log = data / "faults.log"
    assert not log.exists(), log.read_text(encoding="utf-8")
