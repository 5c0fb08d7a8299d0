// Pi's messages as the policy sees them, and as they are sent after a sweep.

const isCall = (block) => block.type === "toolCall";
const isThinking = (block) => block.type === "thinking";
/** Pi keeps a reply that failed or was stopped, but never sends it again. */
const isReply = (message) => message?.role === "assistant" && !["error", "aborted"].includes(message.stopReason);

/** Each message but the tools' results, which go with the reply that asked for them. */
const withResults = (messages) => {
  const groups = [];
  for (const message of messages) {
    const asker = message.role === "toolResult" && groups.findLast((group) => group.message.role !== "system");
    if (asker) asker.results.push(message);
    else groups.push({ message, results: [] });
  }
  return groups;
};

/** Returns what names a call to ctx: its id, and the time of its reply if the provider has used that id before. */
const callNamer = (entries) => {
  const firstUses = new Map();
  for (const { message } of entries.filter((entry) => entry.message?.role === "assistant")) {
    for (const { id } of message.content.filter(isCall)) {
      if (!firstUses.has(id)) firstUses.set(id, message.timestamp);
    }
  }
  return (id, { timestamp }) => (firstUses.get(id) === timestamp ? id : `${id} at ${timestamp}`);
};

const thinkingName = (reply) => `thinking at ${reply.timestamp}`;

const neutralThinking = (reply) => {
  const blocks = reply.content.filter(isThinking);
  // Gemini refuses a call that lacks its signature, and over OpenAI's chat API that is kept with the thinking.
  const signsCalls = reply.api === "openai-completions" && /gemini/i.test(reply.model);
  if (!blocks.length || signsCalls) return [];
  return [{ id: thinkingName(reply), text: blocks.map((block) => block.thinking).join("") }];
};

const exitCodeOf = ({ toolName, isError, content }) => {
  if (toolName !== "bash") return undefined;
  if (!isError) return 0;
  const found = /^\[ctx\] exit (\d+)|Command exited with code (\d+)$/.exec(textOf(content));
  return found ? Number(found[1] ?? found[2]) : undefined;
};

const neutralCall = (id, block, results) => {
  const call = { id, tool: block.name, input: block.arguments };
  const [result, ...others] = results.filter(({ toolCallId }) => toolCallId === block.id);
  if (!Array.isArray(result?.content) || others.length) return call;
  const mustStay = !result.content.every(isText);
  return { ...call, result: textOf(result.content), isError: result.isError, exitCode: exitCodeOf(result), mustStay };
};

const neutralReply = (reply, results, nameOf) => {
  const calls = reply.content.filter(isCall).map((block) => neutralCall(nameOf(block.id, reply), block, results));
  const isKnown = reply.content.every((block) => isText(block) || isThinking(block) || isCall(block));
  return {
    role: "assistant",
    text: textOf(reply.content),
    thinking: neutralThinking(reply),
    calls: isKnown ? calls : calls.map((call) => ({ ...call, mustStay: true })),
  };
};

/** Summaries, extensions' notes and the user's own shell commands all reach the model as the user's messages. */
const neutralPrompt = ({ content, summary, output }) => {
  const text = Array.isArray(content) ? textOf(content) : String(content ?? summary ?? output ?? "");
  return { role: "user", text, thinking: [], calls: [] };
};

const neutralMessages = (messages, nameOf) =>
  withResults(messages).flatMap(({ message, results }) => {
    if (isReply(message)) return neutralReply(message, results, nameOf);
    return ["system", "assistant"].includes(message.role) ? [] : neutralPrompt(message);
  });

/** Gemini signs only the first call of a reply, and wants that signature on whichever call comes first. */
const withFirstSignature = (blocks, reply) => {
  const { thoughtSignature } = reply.content.find(isCall) ?? {};
  const first = blocks.find(isCall);
  return blocks.map((block) => (block === first && thoughtSignature ? { thoughtSignature, ...block } : block));
};

/**
 * OpenAI's Responses API refuses an item's id once the reasoning that came with it is gone.
 * Pi keeps that id after a bar in a call's own, and in a text's signature.
 */
const withoutItemIds = ({ message, results }) => {
  const callId = (id) => id.split("|")[0];
  const content = message.content.map((block) => {
    if (isCall(block)) return { ...block, id: callId(block.id) };
    if (!block.textSignature) return block;
    const signature = block.textSignature.startsWith("{") ? JSON.parse(block.textSignature) : { v: 1 };
    return { ...block, textSignature: JSON.stringify({ ...signature, id: "" }) };
  });
  return {
    message: { ...message, content },
    results: results.map((result) => ({ ...result, toolCallId: callId(result.toolCallId) })),
  };
};

const sweptCall = (block, { isRemoved, bodies } = {}) => {
  if (isRemoved) return [];
  return bodies ? { ...block, arguments: withStrings(block.arguments, bodies) } : block;
};

const sweptResult = (message, { isRemoved, result } = {}) => {
  if (isRemoved) return [];
  return result === undefined ? message : { ...message, content: [textBlock(result)] };
};

const sweptReply = (reply, results, replacements, nameOf) => {
  const replacementOf = (id) => replacements[nameOf(id, reply)];
  const losesThinking = Boolean(replacements[thinkingName(reply)]);
  const blocks = reply.content.flatMap((block) => {
    if (isCall(block)) return sweptCall(block, replacementOf(block.id));
    return isThinking(block) && losesThinking ? [] : block;
  });
  const swept = {
    message: { ...reply, content: withFirstSignature(blocks, reply) },
    results: results.flatMap((result) => sweptResult(result, replacementOf(result.toolCallId))),
  };
  return losesThinking && reply.api.endsWith("responses") ? withoutItemIds(swept) : swept;
};

/** The messages with every replacement made. Those given are not changed. */
const sweptMessages = (messages, replacements, nameOf) => {
  const sent = [];
  // Gemini refuses two replies in a row, so the prose of one that has lost all its calls opens the next.
  let prose = [];
  for (const { message, results } of withResults(messages)) {
    if (!isReply(message)) {
      sent.push(message, ...results);
      continue;
    }
    const swept = sweptReply(message, results, replacements, nameOf);
    const { content } = swept.message;
    if (message.content.some(isCall) && !content.some(isCall)) {
      if (textOf(content).trim()) prose.push(textBlock(`${textOf(content)}\n\n`));
    } else if (content.length) {
      sent.push({ ...swept.message, content: [...prose, ...content] }, ...swept.results);
      prose = [];
    }
  }
  // The part of a conversation that Pi summarises may end before the next reply.
  return prose.length ? [...sent, { ...messages.findLast(isReply), content: prose }] : sent;
};
