/** What both lines do. `parentOf` gives the id of the session that started a subagent's; `notify` tells the user. */
const sessionsIn = (cwd, parentOf, notify) => {
  const known = new Map();
  const texts = new Map(); // of each reply that is being written, by its id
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
    /** Renew the working state, and return what to add to the request for the summary. */
    async compact(id) {
      const session = await get(id);
      const { steering } = await send(id, { event: "compaction" });
      if (!session.who.agent) await (session.state = send(id, { event: "start", source: "compact" }));
      return steering;
    },
    noteText(replyID, text) {
      texts.set(replyID, [...(texts.get(replyID) ?? []), text]);
    },
    async endReply(id, replyID, isFinal) {
      const answer = texts.get(replyID)?.join("\n");
      texts.delete(replyID);
      const session = await known.get(id); // the host also tells of other folders' sessions
      if (isFinal && answer && session && !session.who.agent) await send(id, { event: "answer", answer });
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
      const { info } = event.properties;
      if (event.type === "session.deleted") await sessions.forget(info.id);
      if (event.type === "message.updated" && (info.finish || info.error)) {
        await sessions.endReply(info.sessionID, info.id, info.finish === "stop" && !info.summary);
      }
    }),
    "experimental.text.complete": guard(({ messageID }, { text }) => sessions.noteText(messageID, text)),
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
    "experimental.session.compacting": guard(async ({ sessionID }, { context }) => {
      history.noteCompaction(sessionID);
      const steering = await sessions.compact(sessionID);
      if (steering) context.push(steering);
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
  const onCompaction = async ({ sessionID, messages }) => {
    const steering = await sessions.compact(sessionID);
    if (steering) messages.push({ role: "user", content: [textBlock(steering)] });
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
  await host.session.hook("compaction", guard(onCompaction));
  await host.tool.hook("execute.before", denying(guard(before)));
  await host.tool.hook("execute.after", guard(after));
  await host.session.hook("context", guard(history.transform));
  // A summary and a side question are sent the conversation too, and its originals may not fit in the window.
  await host.session.hook("compaction", guard(history.applySweeps));
  await host.session.hook("generate", guard(history.applySweeps));
  const endReply = (data) => sessions.endReply(data.sessionID, data.assistantMessageID, data.finish === "stop");
  const handlers = {
    "session.text.ended": ({ assistantMessageID, text }) => sessions.noteText(assistantMessageID, text),
    "session.step.ended": endReply,
    "session.step.failed": endReply,
    "session.deleted": ({ sessionID }) => sessions.forget(sessionID),
  };
  const handle = guard(({ type, data }) => handlers[type](data));
  let handling;
  const followEvents = async () => {
    for await (const event of host.event.subscribe({ types: Object.keys(handlers) })) await (handling = handle(event));
  };
  followEvents().catch(() => undefined);
  // The host awaits this before it exits, so a headless run ends with its answer recorded.
  return async () => void (await handling);
};

export default { id: "ctxsieve", server, setup };
