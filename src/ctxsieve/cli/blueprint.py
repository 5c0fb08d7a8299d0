"""`ctx build`, `ctx append-ledger`, `ctx ledger` and `ctx init`."""

import os
import sys

import click

from ctxsieve.blueprint import scaffold, slices, union_merge
from ctxsieve.blueprint.document import MarkdownDocument, Section
from ctxsieve.blueprint.ledger import entries, phases, verify
from ctxsieve.blueprint.ledger.append import append
from ctxsieve.blueprint.ledger.history import LedgerHistory
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.cli import output
from ctxsieve.core import marked_block, paths, settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import counted, some

_ROOT = click.option("--project-root", "root", metavar="DIR", help="Use this root, and do not search upward.")


@click.command()
@click.option("--slice", "address", metavar='"FILE > HEADING..."', help="The section to print.")
@click.option("--auto-phase", is_flag=True, help="Print the next phase. Wins over --slice.")
@click.option("--recursive", is_flag=True, help="With the heading and all subsections.")
@click.option(
    "--outline", is_flag=False, flag_value="", metavar="[FILE]", help="List the headings of a file, or of them all."
)
@click.option("--into", metavar="FILE", help="Put the text in a marked block of FILE, such as CLAUDE.md.")
@_ROOT
@output.json_option
def build(
    address: str | None,
    auto_phase: bool,
    recursive: bool,
    outline: str | None,
    into: str | None,
    root: str | None,
    as_json: bool,
) -> None:
    """Print one section of a planning doc, the next phase, or an outline.

    \b
    Examples:
      ctx build --outline PRD.md
      ctx build --slice "PRD.md > Goals" --recursive
    """
    if outline is not None and (address or auto_phase):
        raise click.UsageError("--outline does not go with --slice or --auto-phase")
    blueprint = _blueprint_paths(root)
    if outline is None:
        document, section = _next_phase(blueprint) if auto_phase else _section_at(blueprint, address)
        text, note = slices.text_of(document, section, recursive)
        if note:
            output.warn(note)
        data: object = {"file": document.name, **_section_json(section), "text": text}
    else:
        documents = _documents_to_outline(blueprint, outline)
        text = "\n\n".join(document.outline() for document in documents)
        data = [{"file": doc.name, "headings": [*map(_section_json, doc.sections)]} for doc in documents]
    if into:
        changed = marked_block.put(into, "blueprint", text)
        text = f"Updated {into}" if changed else f"{into} is up to date"
    output.say_text_or_json(text, data, as_json)


@click.command("append-ledger")
@click.option("--summary", required=True, metavar="TEXT", help='Start it with "Phase N" to complete that phase.')
@click.option("--category", required=True, metavar="|".join(entries.CATEGORIES), help="The kind of entry.")
@_ROOT
@output.json_option
def append_ledger(summary: str, category: str, root: str | None, as_json: bool) -> None:
    """Add an entry to the ledger, marked with the number of files that git shows as changed.

    \b
    Example:
      ctx append-ledger --category completed --summary "Phase 1: login works"
    """
    receipt = append(_blueprint_paths(root), summary, category)
    output.warn(*receipt.notes)
    output.say_text_or_json(str(receipt), vars(receipt), as_json)


@click.command()
@click.option("--last", type=click.IntRange(1), metavar="N", help="List only the last N entries. All are checked.")
@_ROOT
@output.json_option
def ledger(last: int | None, root: str | None, as_json: bool) -> None:
    """List the entries and their authors, and fail if one that was ever committed has been changed or removed."""
    blueprint = _blueprint_paths(root)
    lines = entries.checked_lines(blueprint.ledger)
    history = LedgerHistory(blueprint.ledger, may_fetch=True)
    present = entries.parse(lines, history)
    checked, lost, obstacle = verify.check(lines, history)
    status = f"none checked: {obstacle}" if obstacle else f"{checked:,} checked against git history"
    shown = present[-last:] if last else present
    passed_over = phases.passed_over_in_plan(blueprint, present)
    if as_json:
        rewritten = [{"text": text, "commit": commit} for text, commit in lost.items()]
        found = {"entries": [*map(_entry_json, shown)], "completed_phase": phases.highest_completed(present)}
        output.say_json(
            {"path": blueprint.ledger, **found, "checked": checked, "rewritten": rewritten, "passed_over": passed_over}
        )
    else:
        total = f"{blueprint.ledger}: {len(present):,} in all, {status}"
        output.say("\n".join([*map(_entry_row, shown), total]))
    if passed_over:
        output.warn(phases.passed_over_note(passed_over))
    if lost:
        rows = "".join(f"\n  {commit}: {text}" for text, commit in lost.items())
        raise CtxError(f"the ledger has lost {counted(len(lost), 'committed line')}; put back as written:{rows}")


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Use a docs folder that holds other files, without asking.")
@_ROOT
@output.json_option
def init(yes: bool, root: str | None, as_json: bool) -> None:
    """Create the settings file, the planning docs and the ledger, leaving alone those that exist.

    A line in .gitattributes lets git merge the ledger without conflicts.
    """
    blueprint = BlueprintPaths.at(root) if root else BlueprintPaths.around(os.getcwd())
    outer = paths.project_root(blueprint.root)
    if not yes:
        _confirm_docs_folder(blueprint)
    outcomes = {path: "Created" if is_new else "Kept" for path, is_new in scaffold.create(blueprint).items()}
    outcomes |= _set_up_union_merge(blueprint)
    if outer != blueprint.root:
        output.warn(f"this folder is now a project of its own, with a store and a memory apart from those of {outer}")
    text = "\n".join(f"{outcome} {path}" for path, outcome in outcomes.items())
    data = [
        {"path": path, "created": outcome == "Created", "updated": outcome == "Updated"}
        for path, outcome in outcomes.items()
    ]
    output.say_text_or_json(text, data, as_json)


def _confirm_docs_folder(blueprint: BlueprintPaths) -> None:
    if not (foreign := scaffold.foreign_files(blueprint)):
        return
    rows = "".join(f"\n  {path}" for path in scaffold.missing_docs(blueprint))
    output.warn(
        f"{blueprint.docs} already holds other files ({some(foreign, 100)}). This would add:{rows}",
        f'to use another folder, put docs_dir = "Plan/" under [project] in {settings.PROJECT_FILE}',
    )
    if not sys.stdin.isatty():
        raise CtxError("there is no terminal to ask on, so nothing was written; add --yes to use this folder")
    click.confirm("Add them to this folder?", abort=True, err=True)


def _set_up_union_merge(blueprint: BlueprintPaths) -> dict[str, str]:
    """What became of .gitattributes, if it was written. A project works without it, so a failure is a warning."""
    path = union_merge.attributes_file(blueprint)
    outcome = "Updated" if os.path.exists(path) else "Created"
    try:
        return {path: outcome} if union_merge.set_up(blueprint) else {}
    except CtxError as error:
        output.warn(str(error))
        return {}


def _blueprint_paths(root: str | None) -> BlueprintPaths:
    if not (root := root or settings.configured_folder(os.getcwd())):
        output.warn(f"no {settings.PROJECT_FILE} here or above, so this folder is the root; `ctx init` makes one")
    return BlueprintPaths.at(root or os.getcwd())


def _section_at(blueprint: BlueprintPaths, address: str | None) -> tuple[MarkdownDocument, Section]:
    if address is None:
        raise CtxError("give --slice, --auto-phase or --outline")
    name, _, path = (part.strip() for part in address.partition(">"))
    if not path:
        raise CtxError(f'--slice needs "FILE > Heading"; `ctx build --outline {name}` lists the headings')
    document = MarkdownDocument.read(blueprint.doc_path(name), name)
    return document, slices.find(document, path)


def _next_phase(blueprint: BlueprintPaths) -> tuple[MarkdownDocument, Section]:
    present = entries.read(blueprint.ledger)
    number = phases.next_number(present)
    document = MarkdownDocument.read(blueprint.phase_file, blueprint.settings.project_phase_file)
    passed_over = phases.passed_over_note(phases.passed_over(document, present))
    if phases.is_finished(document, number):
        if passed_over:
            raise CtxError(f"{passed_over}. {document.name} has no phase after Phase {number - 1}")
        raise CtxError(f"every phase of {document.name} is completed; add a heading for Phase {number} to go on")
    section = phases.section_of(document, number)
    click.echo(f"Auto-selected: {document.name} > Phase {number}".encode(), err=True)
    output.warn(*filter(None, [passed_over, phases.near_miss_note(present, number)]))
    return document, section


def _documents_to_outline(blueprint: BlueprintPaths, name: str) -> list[MarkdownDocument]:
    if name:
        return [MarkdownDocument.read(blueprint.doc_path(name), name)]
    if not (names := [name for name in blueprint.names if os.path.isfile(blueprint.configured_path(name))]):
        raise CtxError(f"{blueprint.docs} has none of {', '.join(blueprint.names)}; `ctx init` creates them")
    return [MarkdownDocument.read(blueprint.configured_path(name), name) for name in names]


def _entry_row(entry: entries.LedgerEntry) -> str:
    return f"{entry.text} [by {entry.author}]" if entry.author else entry.text


def _entry_json(entry: entries.LedgerEntry) -> dict[str, object]:
    return {key: getattr(entry, key) for key in ("line", "text", "time", "mark", "category", "summary", "author")}


def _section_json(section: Section) -> dict[str, object]:
    lines = {"first_line": section.start + 1, "last_line": section.end}
    return {"path": section.path, "title": section.title, "level": section.level, **lines}
