const IS_OMP = CTX.at(-1) === "omp";

/** What Pi or OMP tells of a result beyond its text. */
const detailsOf = ({ toolName, details, structuredContent: data, isError }, host) => {
  if (!IS_OMP) {
    const whole = Array.isArray(data?.content) ? textOf(data.content) : undefined;
    return { exit: data?.exit_code, cut: details?.truncation?.truncated, spill: details?.fullOutputPath, whole };
  }
  const cut = details?.meta?.truncation;
  const folder = host.sessionManager.getSessionFile()?.replace(/\.jsonl$/, "");
  return {
    exit: details?.exitCode ?? (isError || details?.async || details?.timedOut ? undefined : 0),
    cut: Boolean(cut),
    spill: folder && cut?.artifactId ? `${folder}/${cut.artifactId}.${toolName}.log` : undefined,
  };
};

/** OMP puts MCP tools behind xd:// paths, except those that an extension switches on. */
const reveal = async (pi) => {
  const names = pi.getActiveTools();
  const others = names.filter((name) => !name.startsWith("mcp__ctx_"));
  if (others.length === names.length) return false;
  await pi.setActiveTools(others);
  await pi.setActiveTools(names);
  return true;
};

/** An extension cannot add to Pi's instructions for a summary, so the text goes after the messages to be summarised. */
const steer = (preparation, { steering }) => {
  if (!steering) return;
  const part = preparation.messagesToSummarize.length ? "messagesToSummarize" : "turnPrefixMessages";
  preparation[part] = [...preparation[part], { role: "user", content: [textBlock(steering)], timestamp: Date.now() }];
};

export default (pi) => {
  const guard = guardFor("pi");
  const on = (name, handler) => pi.on(name, guard(handler));
  const note = (content) => ({ customType: "ctx", content, display: false });
  const send = async (host, message) => {
    const { cwd, sessionManager: manager } = host;
    const reply = await forward({ cwd, session: manager.getSessionId(), transcript: manager.getSessionFile(), ...message });
    const hasSwept = message.event === "sweep" && reply.history;
    if (reply.notice && host.hasUI) host.ui.notify(reply.notice, hasSwept ? "info" : "warning");
    return reply;
  };
  const callOf = ({ toolCallId: id, toolName: tool, input }) => {
    const fetches = pi.getActiveTools().some((name) => name.endsWith("ctx_show"));
    return { id, tool, input, mcp: tool.startsWith("mcp__"), fetches };
  };
  let started;
  let sweeps;
  let isRevealed = !IS_OMP;
  let isNextMessageRecorded = false;

  on("before_agent_start", async ({ prompt }, host) => {
    const replies = [];
    if (started !== host.sessionManager.getSessionId()) {
      started = host.sessionManager.getSessionId();
      const isOld = host.sessionManager.getEntries().some((entry) => entry.message?.role === "assistant");
      replies.push(await send(host, { event: "start", source: isOld ? "resume" : "new" }));
      sweeps = sweepsOf(pi, replies[0].history, send);
    }
    replies.push(await send(host, { event: "prompt", prompt }));
    isNextMessageRecorded = prompt !== undefined;
    isRevealed ||= await guard(reveal)(pi);
    const context = replies.flatMap((reply) => reply.context ?? []).join("\n\n");
    return context ? { message: note(context) } : undefined;
  });
  on("tool_call", async (call, host) => {
    const { denial } = await send(host, { event: "before", ...callOf(call) });
    return denial ? { block: true, reason: denial } : undefined;
  });
  on("tool_result", async (call, host) => {
    const result = { text: textOf(call.content), failed: call.isError, ...detailsOf(call, host) };
    const content = revised(call.content, await send(host, { event: "after", ...callOf(call), ...result }));
    return content && { content };
  });
  // Not "agent_end": with follow-up messages, one run has several answers.
  on("turn_end", async ({ message }, host) => {
    const answer = answerIn(message);
    if (answer) await send(host, { event: "answer", answer });
  });
  on("session_compact", async (_, host) => {
    // OMP would hold a message until the next prompt, so there the state is owed to the next result or prompt.
    const { context } = await send(host, IS_OMP ? { event: "compaction" } : { event: "start", source: "compact" });
    if (context) pi.sendMessage(note(context));
  });
  on("session_shutdown", async (_, host) => {
    if (started) await send(host, { event: "end" });
  });

  if (IS_OMP) return;
  // Unlike OMP, Pi has no "before_agent_start" for a message that was typed while the agent was working.
  on("message_end", async ({ message }, host) => {
    if (message.role !== "user") return;
    if (!isNextMessageRecorded) await send(host, { event: "prompt", prompt: textOf(message.content), injects: false });
    isNextMessageRecorded = false;
  });
  /** A summary, or a turn that an extension starts, may come before the first prompt. */
  const sweepsIn = async (host) => (sweeps ??= sweepsOf(pi, (await send(host, { event: "history" })).history, send));
  // Not "context": a change there makes Pi move every tool that is loaded later to the front, which loses the cache.
  on("context_with_system", async (event, host) => (await sweepsIn(host)).beforeRequest(event, host));
  on("session_before_compact", async (event, host) => {
    const outcome = await (await sweepsIn(host)).beforeSummary(event, host);
    if (!outcome?.cancel) steer(event.preparation, await send(host, { event: "compaction" }));
    return outcome;
  });
  on("session_tree", async (_, host) => {
    sweeps?.changeBranch();
    await send(host, { event: "start", source: "branch", injects: false });
  });
  on("session_shutdown", (event, host) => sweeps?.end(event, host));
};
