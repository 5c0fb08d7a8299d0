/** What both lines do. `parentOf` gives the id of the session that started a subagent's; `notify` tells the user. */
const sessionsIn = (cwd, parentOf, notify) => {
  const known = new Map();
  const open = async (id) => {
    const parent = await parentOf(id).catch(() => undefined);
    // A subagent may have been denied ctx's tools.
    const who = parent ? { cwd, session: parent, agent: id, fetches: false } : { cwd, session: id };
    const started = await forward({ ...who, event: parent ? "history" : "start" });
    const sweep = async (message) => {
      // A sweep is asked for only once the agent is known to have a way back.
      const reply = await forward({ ...who, fetches: true, ...message });
      if (reply.notice) notify?.(reply.notice).catch(() => undefined);
      return reply;
    };
    return { who, state: parent ? {} : started, sweeper: sweeperFor(started.history, sweep) };
  };
  const get = (id) => known.get(id) ?? known.set(id, open(id)).get(id);
  const send = async (id, message) => forward({ ...(await get(id)).who, ...message });
  return {
    send,
    prompt: async (id, prompt) => ((await get(id)).who.agent ? {} : send(id, { event: "prompt", prompt })),
    // The same text for every request, until the next compaction.
    state: async (id) => (await (await known.get(id))?.state)?.context,
    sweeper: async (id) => (await get(id)).sweeper,
    // What a subagent has retired is kept under its parent's id, and is released with that.
    async forget(id) {
      known.delete(id);
      await forward({ cwd, session: id, event: "deleted" });
    },
    async compact(id) {
      const session = await get(id);
      if (session.who.agent) await send(id, { event: "compaction" });
      else await (session.state = send(id, { event: "start", source: "compact" }));
    },
  };
};

/** Throwing is how a plugin stops a call. */
const denying = (handler) => async (...given) => {
  const reply = await handler(...given);
  if (reply?.denial) throw new Error(reply.denial);
};

/** OpenCode 1 and Kilo. */
const server = async ({ directory, client }) => {
  const guard = guardFor(directory);
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data.parentID;
  const toast = async (message) => client.tui.showToast({ body: { message, variant: "info" } });
  const sessions = sessionsIn(directory, parentOf, toast);
  const history = historyV1(client, sessions);
  return {
    event: guard(async ({ event }) => {
      if (event.type === "session.deleted") await sessions.forget(event.properties.info.id);
    }),
    "chat.message": guard(async ({ sessionID }, { message, parts }) => {
      const { context } = await sessions.prompt(sessionID, textOf(parts.filter((part) => !part.synthetic)));
      if (!context) return;
      const id = `${parts.at(-1).id}z`; // parts are ordered by id
      parts.push({ id, messageID: message.id, sessionID, ...textBlock(context), synthetic: true });
    }),
    "experimental.chat.messages.transform": guard((_, { messages }) => history.transform(messages)),
    "experimental.chat.system.transform": guard(async ({ sessionID, model }, { system }) => {
      const state = await sessions.state(sessionID);
      // Some providers refuse a second system message.
      if (state) system.push([system.pop(), state].filter(Boolean).join("\n\n"));
      history.noteModel(model);
    }),
    "experimental.session.compacting": guard(async ({ sessionID }) => {
      history.noteCompaction(sessionID);
      await sessions.compact(sessionID);
    }),
    "tool.execute.before": denying(
      guard(({ sessionID, callID: id, tool }, { args: input }) =>
        sessions.send(sessionID, { event: "before", id, tool, input }),
      ),
    ),
    "tool.execute.after": guard(async ({ sessionID, callID: id, tool, args: input }, output) => {
      const mcp = Array.isArray(output.content);
      const blocks = mcp ? output.content : [textBlock(output.output)];
      const { exit, truncated: cut, outputPath: spill } = output.metadata ?? {};
      const result = { text: textOf(blocks), failed: output.isError, mcp, exit, cut, spill };
      const content = revised(blocks, await sessions.send(sessionID, { event: "after", id, tool, input, ...result }));
      if (content) Object.assign(output, mcp ? { content } : { output: textOf(content) });
    }),
  };
};

/** OpenCode 2. */
const setup = async (host) => {
  if (!host.tool?.hook) return;
  const directory = host.location?.directory ?? process.cwd();
  const guard = guardFor(directory);
  const sessions = sessionsIn(directory, async (sessionID) => (await host.session.get({ sessionID })).parentID);
  const history = historyV2(host, sessions);
  const onPrompt = async ({ sessionID, prompt }) => {
    const { context } = await sessions.prompt(sessionID, prompt.text);
    if (context) prompt.text += `\n\n${context}`;
  };
  // Whether each session's last request offered ctx_show. The host does not wait for a server to start.
  const fetching = new Map();
  const send = (id, message) => sessions.send(id, { fetches: fetching.get(id) ?? false, ...message });
  const onRequest = async ({ sessionID, system, tools }) => {
    fetching.set(sessionID, offersShow(tools));
    const state = await sessions.state(sessionID);
    if (state) system.push(textBlock(state));
  };
  const before = ({ sessionID, id, tool, input }) => send(sessionID, { event: "before", id, tool, input });
  const after = async (call) => {
    const { sessionID, id, tool, input, result } = call;
    const blocks = typeof result?.content === "string" ? [textBlock(result.content)] : (result?.content ?? []);
    const text = result && textOf(blocks);
    const { exit, truncated: cut } = result?.metadata ?? {};
    const spill = cut ? /full output saved to (.+)\]$/.exec(blocks[0]?.text)?.[1] : undefined;
    const told = { text, failed: !result, mcp: tool.includes("_"), exit, cut, spill };
    const content = revised(blocks, await send(sessionID, { event: "after", id, tool, input, ...told }));
    if (content) call.result = { ...result, content };
  };
  await host.session.hook("prompt", guard(onPrompt));
  await host.session.hook("context", guard(onRequest));
  await host.session.hook("compaction", guard(({ sessionID }) => sessions.compact(sessionID)));
  await host.tool.hook("execute.before", denying(guard(before)));
  await host.tool.hook("execute.after", guard(after));
  await host.session.hook("context", guard(history.transform));
  // A summary and a side question are sent the conversation too, and its originals may not fit in the window.
  await host.session.hook("compaction", guard(history.applySweeps));
  await host.session.hook("generate", guard(history.applySweeps));
  const forget = guard(({ data }) => sessions.forget(data.sessionID));
  const followDeletions = async () => {
    for await (const event of host.event.subscribe({ types: ["session.deleted"] })) await forget(event);
  };
  followDeletions().catch(() => undefined);
};

export default { id: "ctxsieve", server, setup };
