// The host loads this file more than once in a process, and takes the middleware from another copy than the hooks.
const sessions = (globalThis[Symbol.for("ctxsieve.sessions")] ??= new Map());
// It cuts a text to 100,000 characters before a middleware sees it, without a mark.
const mayBeCut = (text) => text.length > 99_990;

const register = (api) => {
  const guard = guardFor("openclaw");
  const send = async ({ sessionId }, message) => {
    const who = sessions.get(sessionId)?.who;
    return who ? forward({ ...who, ...message }) : {};
  };

  const onPrompt = async ({ prompt }, run) => {
    if (!run.sessionId) return undefined;
    if (!sessions.has(run.sessionId)) {
      // A subagent may have been denied ctx's tools, and nothing tells.
      const who = { cwd: run.workspaceDir, session: run.sessionId, fetches: !run.sessionKey?.includes(":subagent:") };
      sessions.set(run.sessionId, { who, state: forward({ ...who, event: "start" }) });
    }
    const state = await sessions.get(run.sessionId).state;
    // Heartbeats and schedules prompt too.
    const { context } = run.trigger === "user" ? await send(run, { event: "prompt", prompt }) : {};
    return { prependContext: context, appendSystemContext: state.context };
  };
  const onEnd = async ({ messages }, run) => {
    const answer = run.trigger === "user" && answerIn(messages.at(-1));
    if (answer) await send(run, { event: "answer", answer });
  };
  const onCompaction = async (_, run) => {
    await (sessions.get(run.sessionId).state = send(run, { event: "start", source: "compact" }));
  };
  const before = async ({ toolCallId: id, toolName: tool, params: input }, run) => {
    const { denial } = await send(run, { event: "before", id, tool, input });
    return denial ? { block: true, blockReason: denial } : undefined;
  };
  const after = async ({ toolCallId: id, toolName: tool, args: input, isError: failed, result }, run) => {
    const { exitCode: exit, truncated, mcpServer } = result.details ?? {};
    const text = textOf(result.content);
    const told = { text, failed, mcp: Boolean(mcpServer), exit, cut: truncated || mayBeCut(text) };
    const content = revised(result.content, await send(run, { event: "after", id, tool, input, ...told }));
    return content && { result: { ...result, content } };
  };

  api.on("before_prompt_build", guard(onPrompt));
  api.on("agent_end", guard(onEnd));
  api.on("after_compaction", guard(onCompaction));
  api.on("before_tool_call", guard(before));
  api.on("session_end", guard(({ sessionId }) => void sessions.delete(sessionId)));
  api.registerAgentToolResultMiddleware(guard(after), { runtimes: ["openclaw"] });
};

export default { id: "ctxsieve", register };
