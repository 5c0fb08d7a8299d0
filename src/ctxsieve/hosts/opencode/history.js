// What sweeps share in both lines. A sweep knows a reply's reasoning by the reply's id, since a block of it has no id
// that lasts. So `replacements[id]` also says that a sweep has seen that reply, and a later one is never changed.

// Some providers count their calls, or name them after the tool, so one id comes back: "call_0", "functions.read:3".
const REUSED_CALL_ID = /^\D*$|^functions|(^|[\W_])\d{1,4}$/;
// With these, a text or a call refers to the reasoning before it, or repeats it: for OpenAI, OpenRouter and Copilot.
const REASONING_KEYS = ["itemId", "reasoning_details", "reasoningOpaque"];

/** A call keeps its own id where it can, since ctx has noted under that how its file was. */
const callKey = (replyID, callID) => (REUSED_CALL_ID.test(callID) ? `${replyID} ${callID}` : callID);

/** Gemini refuses a call that has lost the signature of its reasoning. */
const needsItsReasoning = (modelID) => /gemini/i.test(modelID);

const isReasoning = (part) => part.type === "reasoning";
const hasWords = (part) => isText(part) && part.text.trim() !== "";

const neutralPrompt = (parts) => ({ role: "user", text: textOf(parts), thinking: [], calls: [] });

const neutralReply = (id, modelID, parts, calls) => {
  const reasoning = needsItsReasoning(modelID) ? [] : parts.filter(isReasoning);
  const thinking = [{ id, text: reasoning.map((part) => part.text).join("") }];
  // The sweeper passes over a reply with no text and no calls, but its reasoning has to go too.
  const text = calls.length ? textOf(parts).trim() : textOf(parts) || " ";
  return { role: "assistant", text, thinking, calls };
};

/** A reply's parts without its reasoning. `field` is where a part has its metadata, by provider. */
const withoutReasoning = (parts, modelID, field) => {
  if (needsItsReasoning(modelID)) return parts;
  const others = parts.filter((part) => !isReasoning(part));
  return others.map((part) => (part[field] ? { ...part, [field]: withoutReasoningKeys(part[field]) } : part));
};

const withoutReasoningKeys = (metadata) => {
  const copy = structuredClone(metadata);
  for (const ofProvider of Object.values(copy).filter(isObject)) {
    for (const key of REASONING_KEYS) delete ofProvider[key];
  }
  return copy;
};

/** The host goes on to read the list that it gave the hook, so that has to be changed in place. */
const refill = (list, items) => list.splice(0, list.length, ...items);
