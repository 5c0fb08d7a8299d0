#!/usr/bin/env python3
"""Measure masking both ways: on scanners' own test cases, and on ordinary text. See docs/benchmarks.md."""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from ctxsieve.core.redaction import MASK, redact, redact_text

# Gitleaks makes its cases in Go. Its rules are built against these stand-ins, which print each case and seed the dice.
GITLEAKS = "github.com/zricethezav/gitleaks/v8"
STAND_INS = {
    "go.mod": f"module {GITLEAKS}\ngo 1.19\n",
    "regexp/regexp.go": 'package regexp\nimport "regexp"\ntype Regexp = regexp.Regexp\n'
    "var MustCompile = regexp.MustCompile",
    "config/config.go": """package config
        import ("regexp"; "strings")
        const (AllowlistMatchOr = iota; AllowlistMatchAnd)
        type Allowlist struct {
            Description, RegexTarget string; MatchCondition int; Regexes, Paths []*regexp.Regexp; StopWords []string }
        type Rule struct {
            RuleID, Description string; Entropy float64; SecretGroup int; Regex, Path *regexp.Regexp
            Keywords []string; Allowlists []*Allowlist }
        func (list *Allowlist) ContainsStopWord(text string) (bool, string) {
            for _, word := range list.StopWords {
                if strings.Contains(strings.ToLower(text), word) { return true, word } }
            return false, "" }""",
    "cmd/generate/secrets/secrets.go": """package secrets
        import ("math/rand"; "regexp/syntax")
        var dice = rand.New(rand.NewSource(1))
        func NewSecret(regex string) string { tree, _ := syntax.Parse(regex, syntax.Perl); return roll(tree) }
        func roll(node *syntax.Regexp) (text string) {
            switch node.Op {
            case syntax.OpLiteral: return string(node.Rune)
            case syntax.OpAlternate: return roll(node.Sub[dice.Intn(len(node.Sub))])
            case syntax.OpRepeat: for n := 0; n < node.Min; n++ { text += roll(node.Sub[0]) }
            case syntax.OpAnyChar, syntax.OpAnyCharNotNL: return NewSecret("[!-~]")
            case syntax.OpCharClass:
                var all []rune
                for n := 0; n < len(node.Rune); n += 2 {
                    for c := node.Rune[n]; c <= node.Rune[n+1] && c < 127; c++ { all = append(all, c) } }
                return string(all[dice.Intn(len(all))])
            default: for _, part := range node.Sub { text += roll(part) } }
            return }""",
    "cmd/generate/config/utils/validate.go": f"""package utils
        import ("encoding/json"; "os"; "{GITLEAKS}/config")
        func Validate(rule config.Rule, cases, _ []string) *config.Rule {{
            for _, text := range cases {{
                json.NewEncoder(os.Stdout).Encode([]any{{rule.RuleID, text, rule.Regex.FindStringSubmatch(text)}}) }}
            return &rule }}
        func ValidateWithPaths(rule config.Rule, cases, _ map[string]string) *config.Rule {{
            for _, text := range cases {{ if rule.Regex != nil {{ Validate(rule, []string{{text}}, nil) }} }}
            return &rule }}""",
}


def gitleaks(checkout):
    """Each reader yields a rule's name, a text, and the secret that the rule finds in it."""
    source = checkout / "cmd/generate/config"
    calls = "\n".join(re.findall(r"(?m)^\s*(rules\.\w+\(\)),", (source / "main.go").read_text()))
    main = f'package main\nimport "{GITLEAKS}/cmd/generate/config/rules"\nfunc main() {{\n{calls}\n}}'
    with tempfile.TemporaryDirectory() as folder:
        for part in ("rules", "utils"):
            shutil.copytree(source / part, Path(folder, "cmd/generate/config", part))
        for name, text in (STAND_INS | {"main.go": main}).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        printed = subprocess.check_output(["go", "run", "."], cwd=folder)
    for rule, text, (whole, *groups) in map(json.loads, printed.splitlines()):
        is_whole = rule in ("jwt-base64", "microsoft-teams-webhook")  # their groups are not the secret
        yield rule, text, whole if is_whole else max(groups, key=len, default="") or whole


def noseyparker(checkout):
    """Only the rules that it files under "secret": the others find names and hashes."""
    import yaml

    for file in sorted(checkout.glob("crates/noseyparker/data/default/builtin/rules/*.yml")):
        for rule in yaml.safe_load(file.read_text())["rules"]:
            if "secret" in rule.get("categories", []):
                pattern = re.sub(r"\(\?[a-z]+\)", "", rule["pattern"])
                flags = "".join(re.findall(r"\(\?([a-z]+)\)", rule["pattern"]))
                for text in rule["examples"]:
                    if found := re.search(f"(?{flags}){pattern}" if flags else pattern, text):
                        ends_with_host = rule["id"] in ("np.mongodb.1", "np.postgres.1")
                        yield rule["id"], text, found[2 if ends_with_host else found.lastindex]


def secretlint(checkout):
    """Without the rules that find no secret (a home folder, a file's name), and the presets, which repeat the rest."""
    for file in sorted(checkout.glob("packages/@secretlint/secretlint-rule-*/test/snapshots/ng*/output.json")):
        rule = file.parents[3].name.removeprefix("secretlint-rule-")
        if not rule.startswith(("no-", "preset", "example", "internal", "filter", "pattern")):
            report = json.loads(file.read_text())
            text = report.get("sourceContent") or ""
            for message in report["messages"]:
                if secret := text[slice(*message["range"])]:
                    yield rule, text, secret


def trufflehog(checkout):
    """Only the cases that are written as literals, and that expect one string which is in the text."""
    case = re.compile(r'input:\s*(?:`([^`]*)`|"([^"\\\n]*)"),\s*want:\s*\[\]string\{\s*"([^"\\\n]+)",?\s*\}')
    for file in sorted(checkout.glob("pkg/detectors/**/*_test.go")):
        for raw, quoted, secret in case.findall(file.read_text()):
            if secret in (raw or quoted):
                yield file.parent.name, raw or quoted, secret


READERS = {reader.__name__: reader for reader in (gitleaks, noseyparker, secretlint, trufflehog)}


def is_masked(text, secret):
    """A prefix or a host's name may stay, but no 16 letters and digits in a row. Other copies are other cases."""
    masked = redact_text(text).replace(MASK, "\0")
    parts = [secret, *re.findall(r"[A-Za-z0-9]{16,}", secret)]
    return all(masked.count(part) < text.count(part) for part in parts)


def measure_recall(name, checkout, show):
    results = defaultdict(list)
    for rule, text, secret in sorted(set(READERS[name](checkout))):
        results[rule].append(is_masked(text, secret))
        if show and not results[rule][-1]:
            start = text.find(secret)
            print(f"  missed {rule}: {text[max(0, start - 70) : start]!r} {secret[:100]!r}")
    cases = [result for each in results.values() for result in each]
    by_rule = sum(sum(each) / len(each) for each in results.values()) / len(results)
    share = sum(cases) / len(cases)
    print(f"{name}: {sum(cases)} of {len(cases)} masked, {share:.1%}; mean of its {len(results)} rules, {by_rule:.1%}")


def distinct_texts(folder):
    seen = set()
    for file in sorted(folder.rglob("*")):
        if file.is_file() and not {".git", "site-packages", "__pycache__"} & set(file.relative_to(folder).parts):
            data = gzip.decompress(file.read_bytes()) if file.name.endswith(".txt.gz") else file.read_bytes()
            if b"\0" not in data[:8192] and hash(data) not in seen:
                seen.add(hash(data))
                yield file, data


def measure_masks(folder, show):
    """Only reading tells a false mask from a true one, so `show` prints what each mask hides."""
    lines = changed = 0
    for file, data in distinct_texts(folder):
        lines += data.count(b"\n")
        if (masked := redact(data)) != data:
            for number, (old, new) in enumerate(zip(data.split(b"\n"), masked.split(b"\n"), strict=True), 1):
                changed += old != new
                if show and old != new:
                    start = max(0, new.find(MASK.encode()) - 60)
                    print(f"  {file.name}:{number}\t{old[start : start + 130].decode(errors='replace').strip()!r}")
    print(f"{folder}: {changed} of {lines:,} lines hold a mask")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in READERS:
        parser.add_argument(f"--{name}", type=Path, metavar="CHECKOUT")
    parser.add_argument("--ordinary", type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="print each miss and each masked line")
    options = parser.parse_args()
    for name in READERS:
        if checkout := getattr(options, name):
            measure_recall(name, checkout, options.show)
    for folder in options.ordinary:
        measure_masks(folder, options.show)


if __name__ == "__main__":
    main()
