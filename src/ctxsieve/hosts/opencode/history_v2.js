// Sweeps in OpenCode 2. A message is `{ id, role, content }`, and a reply's results follow it as "tool" messages.

// An error of another type may be the user's own words about a call that was turned down.
const TOOL_ERRORS = ["tool.execution", "unknown"];

const isToolCall = (block) => block.type === "tool-call";

/** A result's text, or undefined if there is more to it. */
const plainResultV2 = ({ type, value } = {}) => {
  if (type === "text") return value;
  if (type === "content") return value.every(isText) ? textOf(value) : undefined;
  const isPlainError = type === "error" && TOOL_ERRORS.includes(value?.error?.type) && !value.content?.length;
  return isPlainError ? value.error.message : undefined;
};

/** `stored` is the reply as the host has kept it. Only that has the exit codes. */
const neutralCallV2 = (stored, { id, name, input, providerExecuted }, results) => {
  const result = results.find((block) => block.id === id)?.result;
  const exit = stored.content.find((part) => part.id === id)?.state?.metadata?.exit;
  const exitCode = Number.isInteger(exit) ? exit : undefined;
  const isError = result?.type === "error" || Boolean(exitCode);
  const mustStay = Boolean(providerExecuted);
  return { id: callKey(stored.id, id), tool: name, input, result: plainResultV2(result), isError, exitCode, mustStay };
};

const resultsAfter = (messages, index) => {
  const results = [];
  for (let next = index + 1; messages[next]?.role === "tool"; next += 1) results.push(...messages[next].content);
  return results;
};

/** A reply that the host has not stored as one is left out. It is part of a provider's own summary, for example. */
const neutralMessagesV2 = ({ messages, model }, storedReplies) => {
  const byID = new Map(storedReplies.map((stored) => [stored.id, stored]));
  return messages.flatMap(({ id, role, content }, index) => {
    if (role === "user") return [neutralPrompt(content)];
    if (role !== "assistant" || !byID.has(id)) return [];
    const results = resultsAfter(messages, index);
    const calls = content.filter(isToolCall).map((call) => neutralCallV2(byID.get(id), call, results));
    return [neutralReply(id, model.id, content, calls)];
  });
};

const sweptBlockV2 = (block, replacement) => {
  if (!replacement) return [block];
  if (replacement.isRemoved) return [];
  if (isToolCall(block)) return [{ ...block, input: withStrings(block.input, replacement.bodies ?? {}) }];
  if (replacement.result === undefined) return [block];
  return [{ ...block, result: { type: block.result.type === "error" ? "error" : "text", value: replacement.result } }];
};

const sweptContentV2 = (content, replyID, modelID, replacements) =>
  withoutReasoning(content, modelID, "providerMetadata").flatMap((block) => {
    const isOfCall = isToolCall(block) || block.type === "tool-result";
    return isOfCall ? sweptBlockV2(block, replacements[callKey(replyID, block.id)]) : [block];
  });

/** Gemini refuses two replies in a row, so the words of one that has lost all its calls open the next. */
const sweptMessagesV2 = ({ messages, model }, replacements) => {
  const swept = [];
  let replyID, wordsAlone;
  for (const message of messages) {
    if (message.role !== "tool") replyID = message.id;
    if (!replacements[replyID]) {
      swept.push(message);
      continue;
    }
    let content = sweptContentV2(message.content, replyID, model.id, replacements);
    if (content.every((block) => isReasoning(block) || (isText(block) && !hasWords(block)))) continue;
    if (wordsAlone && swept.at(-1) === wordsAlone) content = [...swept.pop().content.filter(hasWords), ...content];
    swept.push({ ...message, content });
    if (message.content.some(isToolCall) && !content.some(isToolCall)) wordsAlone = swept.at(-1);
  }
  return swept;
};

const offersShow = (tools) => Object.keys(tools).some((name) => name.endsWith("ctx_show"));

const wayBackV2 = (tools) => {
  if (offersShow(tools)) return "tool";
  return "shell" in tools ? "shell" : undefined;
};

const lastReplyV2 = (storedReplies) => {
  const { tokens, time } = storedReplies.findLast((stored) => stored.tokens && !stored.error) ?? {};
  if (!tokens) return undefined;
  return { tokens: tokens.input + tokens.output + tokens.cache.read + tokens.cache.write, repliedAt: time.created };
};

const modelFactsV2 = async (host, { providerID, id }) => {
  const [models, provider] = await Promise.all([host.model.list(), host.provider.get({ providerID })]);
  const { limit, settings } = models.data.find((model) => model.providerID === providerID && model.id === id) ?? {};
  const cache = settings?.cache ?? provider.data.settings?.cache;
  return { window: limit?.input || limit?.context, hasHourlyCache: cache?.ttl === "1h" };
};

const historyV2 = (host, sessions) => {
  const facts = new Map(); // by model; the host's list is too long to read at every request
  const sweepIfDue = async (sweeper, request) => {
    const stored = await host.session.context({ sessionID: request.sessionID });
    const storedReplies = stored.filter(({ type }) => type === "assistant");
    const reply = lastReplyV2(storedReplies);
    if (!reply) return;
    const model = `${request.model.providerID}/${request.model.id}`;
    if (!facts.has(model)) facts.set(model, await modelFactsV2(host, request.model));
    const messages = neutralMessagesV2(request, storedReplies);
    await sweeper.beforeRequest(messages, { ...reply, ...facts.get(model), wayBack: wayBackV2(request.tools) });
  };
  const applySweeps = async (request) => {
    const { replacements } = await sessions.sweeper(request.sessionID);
    refill(request.messages, sweptMessagesV2(request, replacements));
  };
  return {
    applySweeps,
    async transform(request) {
      // Whatever goes wrong with a new sweep, the earlier ones must hold.
      await sweepIfDue(await sessions.sweeper(request.sessionID), request).catch(() => undefined);
      await applySweeps(request);
    },
  };
};
