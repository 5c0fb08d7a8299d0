// Sweeps in OpenCode 1 and Kilo. A message is `{ info, parts }`, and one part holds both a call and its result.

const MOST_RESERVED_FOR_REPLY = 32_000;

const isToolPart = (part) => part.type === "tool";

/** The text that the host sends as a call's result, or undefined if it sends anything else. */
const plainResultV1 = ({ state, metadata }) => {
  if (metadata?.providerExecuted || state.metadata?.interrupted) return undefined;
  if (state.status === "error") return state.error;
  const isPlain = state.status === "completed" && !state.time.compacted && !state.attachments?.length;
  return isPlain ? state.output : undefined;
};

const neutralCallV1 = (info, part) => {
  const { input, status, metadata } = part.state;
  const result = plainResultV1(part);
  const exitCode = Number.isInteger(metadata?.exit) ? metadata.exit : undefined;
  const isError = status === "error" || Boolean(exitCode);
  // The host may not send a reply that failed, so none of its calls can hold the list of the others.
  const mustStay = Boolean(info.error);
  return { id: callKey(info.id, part.callID), tool: part.tool, input, result, isError, exitCode, mustStay };
};

const neutralMessageV1 = ({ info, parts }) => {
  if (info.role === "user") return neutralPrompt(parts);
  const calls = parts.filter(isToolPart).map((part) => neutralCallV1(info, part));
  return neutralReply(info.id, info.modelID, parts, calls);
};

const sweptPartV1 = (part, replacement) => {
  if (!replacement) return [part];
  if (replacement.isRemoved) return [];
  const state = { ...part.state, input: withStrings(part.state.input, replacement.bodies ?? {}) };
  if (replacement.result !== undefined) {
    state[state.status === "error" ? "error" : "output"] = replacement.result;
    // The host prunes by the size of the original, and would put its own words in place of the handle.
    state.time = { ...state.time, compacted: undefined };
  }
  return [{ ...part, state }];
};

const sweptReplyV1 = ({ info, parts }, replacements) =>
  withoutReasoning(parts, info.modelID, "metadata").flatMap((part) => {
    return isToolPart(part) ? sweptPartV1(part, replacements[callKey(info.id, part.callID)]) : [part];
  });

/** Gemini refuses two replies in a row, so the words of one that has lost all its calls open the next. */
const sweptMessagesV1 = (messages, replacements) => {
  const swept = [];
  let wordsAlone;
  for (const message of messages) {
    if (!replacements[message.info.id]) {
      swept.push(message);
      continue;
    }
    let parts = sweptReplyV1(message, replacements);
    if (!parts.some((part) => isToolPart(part) || hasWords(part))) continue;
    if (wordsAlone && swept.at(-1) === wordsAlone && !message.info.error) {
      // At a step's start the host would split the message again.
      parts = [...swept.pop().parts.filter(hasWords), ...parts.filter(({ type }) => type !== "step-start")];
    }
    swept.push({ ...message, parts });
    if (message.parts.some(isToolPart) && !parts.some(isToolPart)) wordsAlone = swept.at(-1);
  }
  return swept;
};

const matchesRule = (pattern, name) => {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${source}$`).test(name);
};

/** The last rule counts. One that allows only certain commands does not allow ctx's. */
const deniesTool = (rules, tool) =>
  rules.findLast(({ permission, pattern }) => pattern === "*" && matchesRule(permission, tool))?.action === "deny";

/** The hook is not told which tools are offered, so this reads the rules by which the host chooses them. */
const wayBackV1 = async (client, prompt) => {
  const asked = [client.app.agents(), client.session.get({ path: { id: prompt.sessionID } }), client.mcp.status()];
  const [agents, session, servers] = (await Promise.all(asked)).map((reply) => reply.data);
  const rules = [agents.find(({ name }) => name === prompt.agent).permission, session.permission ?? []];
  const has = (tool) => prompt.tools?.[tool] !== false && !rules.some((list) => deniesTool(list, tool));
  if (servers.ctx?.status === "connected" && has("ctx_ctx_show")) return "tool";
  return has("bash") ? "shell" : undefined;
};

/** The host summarises once a request leaves no room for the longest reply. */
const usableWindowV1 = ({ context, input, output }) =>
  input || Math.max(0, context - Math.min(output || Infinity, MOST_RESERVED_FOR_REPLY));

const lastReplyV1 = (infos) => {
  const { tokens, time } = infos.findLast((info) => info.role === "assistant" && info.finish && !info.error) ?? {};
  if (!tokens) return undefined;
  return { tokens: tokens.input + tokens.output + tokens.cache.read + tokens.cache.write, repliedAt: time.created };
};

const historyV1 = (client, sessions) => {
  const windows = new Map(); // by model; the host tells of one only after its first request's messages
  const compacting = new Set();
  const sweepIfDue = async (sweeper, messages) => {
    const infos = messages.map(({ info }) => info);
    const reply = lastReplyV1(infos);
    if (!reply) return;
    const prompt = infos.findLast(({ role }) => role === "user");
    const window = windows.get(`${prompt.model.providerID}/${prompt.model.modelID}`);
    const wayBack = await wayBackV1(client, prompt);
    await sweeper.beforeRequest(messages.map(neutralMessageV1), { ...reply, window, wayBack });
  };
  return {
    noteModel: (model) => windows.set(`${model.providerID}/${model.id}`, usableWindowV1(model.limit)),
    /** The next messages of this session are for its summary. They get the stubs that there are, and no new ones. */
    noteCompaction: (sessionID) => compacting.add(sessionID),
    async transform(messages) {
      const { sessionID } = messages[0].info;
      const sweeper = await sessions.sweeper(sessionID);
      // Whatever goes wrong with a new sweep, the earlier ones must hold.
      if (!compacting.delete(sessionID)) await sweepIfDue(sweeper, messages).catch(() => undefined);
      refill(messages, sweptMessagesV1(messages, sweeper.replacements));
    },
  };
};
