"""What an install does only on request. A later install keeps it, and an uninstall takes it out."""

from collections.abc import Iterator

from ctxsieve.hosts.proxied import PROXIED
from ctxsieve.hosts.spec import Host
from ctxsieve.installer import plan
from ctxsieve.installer.edits import ConfigEdit, status_line
from ctxsieve.installer.proxy_edit import proxies


class Extras:
    def __init__(self, statusline: bool = False, proxy_mcp: bool = False, direct_tools: bool = False) -> None:
        self._statusline = statusline
        self._proxy_mcp = proxy_mcp
        self._direct_tools = direct_tools
        self.changes_users_own = proxy_mcp or direct_tools  # so the change is shown even where nothing is asked
        self.notes: list[str] = []  # what the user should know before agreeing; complete once the edits are planned

    def edits(self, host: Host, project: str | None) -> Iterator[ConfigEdit]:
        if host.status_line_file:
            yield status_line(host.status_line_file(project), self._statusline)
        if host.direct_tools:
            yield host.direct_tools.edit(project, self._direct_tools)
        if self._direct_tools:
            self._note(host, host.direct_tools.cost if host.direct_tools else "--direct-tools does not apply to it.")
        refusal = _why_no_proxy(host, project) if self._proxy_mcp else ""
        if refusal:
            self._note(host, f"No proxy, since {refusal}.")
        yield from self._proxies(host, project, self._proxy_mcp and not refusal)

    def offers(self, host: Host, project: str | None) -> Iterator[str]:
        """A line on each option that was not given, and would change something."""
        if host.status_line_file and not self._statusline:
            yield "--statusline would show the saving in its status line."
        if host.direct_tools and not plan.is_installed(host.name, [host.direct_tools.edit(project, False)]):
            yield f"--direct-tools would let ctx shorten results in code mode. {host.direct_tools.cost}"
        wrapping = [(host.name, edit) for edit in Extras()._proxies(host, project, not _why_no_proxy(host, project))]
        if any(change.is_needed for change in plan.install(wrapping)):
            yield "--proxy-mcp would shorten the results of its other MCP servers."

    def _proxies(self, host: Host, project: str | None, is_wanted: bool) -> Iterator[ConfigEdit]:
        for edit in host.edits_for(project) if host.name in PROXIED else ():
            if edit.servers:
                yield proxies(edit.file, edit.servers, host.name, is_wanted, lambda text: self._note(host, text))

    def _note(self, host: Host, text: str) -> None:
        self.notes.append(f"{host.title}: {text}")


def _why_no_proxy(host: Host, project: str | None) -> str:
    if host.direct_tools:
        return "its scripts would have to parse the digests; see --direct-tools"
    if host.name not in PROXIED:
        return "its hooks shorten MCP results"
    if PROXIED[host.name].runs_scripts(project):
        return "it is in code mode, where scripts would have to parse the digests"
    return "" if any(edit.servers for edit in host.edits_for(project)) else "it has no servers in this scope"
