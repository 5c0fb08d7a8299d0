// Which parts of a conversation to retire, and when. These are pure functions over a list that belongs to no host:
//
//   message   { role, text, thinking: [{ id, text }], calls: [call] }; one reply of the model is one message
//   call      { id, tool, input, result, isError, exitCode, mustStay }; `result` is text, or undefined while it runs
//
// They run inside the host, so that a request with no sweep due starts no process.
// benchmarks/history shows what a change to a constant or a rule does to the bill and to the extra turns.

const DEFAULT_KEEP_TURNS = 5;
const LIST_AFTER_TURNS = 15; // an older call, however small, becomes one line of a list
const LARGE_TOKENS = 200; // a smaller text is not worth a stub
// The mean sizes of what stubs.py writes.
const STUB_TOKENS = 40;
const LINE_TOKENS = 21;
const LIST_HEADING_TOKENS = 28;
const FRAMING_TOKENS = 42; // of a call, and again of its result

// Prices, relative to plain input.
const CACHE_READ = 0.1;
const CACHE_WRITE = 1.25;
const HOURLY_CACHE_WRITE = 2;
const REWRITTEN_PREFIX_TOKENS = 15_000; // the host's own opening messages, which a sweep also takes out of the cache

const MIN_FREED_IF_COLD = 5_000;
const MIN_FREED = 10_000;
const MIN_FREED_SHARE_OF_FULL_WINDOW = 0.3; // if less can go, the window is soon full again and a summary is cheaper

const LIST_MARK = "[ctx] Retired calls";
const SUBJECT_KEYS = ["file_path", "filePath", "path", "command"];
const WRITING_TOOL = /^(write|edit|multiedit|notebookedit|patch|apply_patch)$/i;
const TODO_TOOL = /^todo_?write$/i;
// Their results are instructions, plans, the user's answers, reports that cannot be made again, or tools' schemas.
const PROTECTED_TOOL = /^(task|agent|subagent|sessions_spawn|skill|ask|question|toolsearch|tool_search)|plan_?(mode|exit|enter)/i;
const PROTECTED_FILE = /\b(CLAUDE(\.local)?|AGENTS?|GEMINI|SKILL|MEMORY)\.md\b|[/\\]\.\w+[/\\](plans|rules|skills)[/\\]/;
// A host may put instructions, or the user's words about a call that was turned down, into a result.
const HOST_NOTE = /<system-reminder>|^(Error: )?The user /;

const tokensOf = (text) => (text.length + 2 * (text.length - text.replace(/[^\0-\x7f]+/g, "").length)) / 3;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const isObject = (value) => typeof value === "object" && value !== null;

/** The keys that lead to a value, joined by slashes. They are escaped as in a JSON Pointer, so no two paths are alike. */
const pathOf = (keys) => keys.map((key) => key.replaceAll("~", "~0").replaceAll("/", "~1")).join("/");

/** Each string in a call's input, as [path, text]. */
const stringsOf = (value, keys = []) => {
  if (typeof value === "string") return [[pathOf(keys), value]];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => stringsOf(inner, [...keys, key]));
};

/** A copy of a call's input, with `texts[path]` in place of the string at each such path. */
const withStrings = (value, texts, keys = []) => {
  if (typeof value === "string" && Object.hasOwn(texts, pathOf(keys))) return texts[pathOf(keys)];
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withStrings(inner, texts, [...keys, key])]);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
};

const inputTokens = (call) => sum(stringsOf(call.input).map(([, text]) => tokensOf(text)));
const callTokens = (call) => inputTokens(call) + tokensOf(call.result ?? "") + 2 * FRAMING_TOKENS;
const messageTokens = ({ text, thinking, calls }) =>
  tokensOf(text) + sum(thinking.map((block) => tokensOf(block.text))) + sum(calls.map(callTokens));

/** The file or the command that a call is about. */
const subjectOf = ({ input }) => SUBJECT_KEYS.map((key) => input?.[key]).find((value) => typeof value === "string") ?? "";

const isProtected = (call) => {
  if (call.mustStay || typeof call.result !== "string" || call.result.startsWith(LIST_MARK)) return true;
  if (!isObject(call.input) || Array.isArray(call.input)) return true; // ctx would refuse the whole sweep
  return PROTECTED_FILE.test(subjectOf(call)) || PROTECTED_TOOL.test(call.tool) || HOST_NOTE.test(call.result);
};

/** The calls that may be retired. `age` counts the replies after a call, and `prompts` the user's messages before. */
const oldCalls = (messages, keepTurns) => {
  const found = [];
  let age = messages.filter((message) => message.role === "assistant").length;
  let prompts = 0;
  for (const message of messages) {
    if (message.role === "assistant") age -= 1;
    else prompts += 1;
    for (const call of message.calls) found.push({ call, age, prompts });
  }
  const todoList = found.findLast(({ call }) => TODO_TOOL.test(call.tool));
  return found.filter((old) => old.age >= keepTurns && old !== todoList && !isProtected(old.call));
};

const largeStrings = (call) => stringsOf(call.input).filter(([, text]) => tokensOf(text) > LARGE_TOKENS);
const freedByStubs = (texts) => sum(texts.map((text) => tokensOf(text) - STUB_TOKENS));

/** The call stays, with a stub for its result if that is large, and for each large text that it wrote. */
const stubStep = (call) => {
  const bodies = WRITING_TOOL.test(call.tool) ? largeStrings(call) : [];
  const stubsResult = tokensOf(call.result) > LARGE_TOKENS;
  const freed = freedByStubs([...bodies.map(([, text]) => text), ...(stubsResult ? [call.result] : [])]);
  return { call, stubsResult, bodies: Object.fromEntries(bodies), freed };
};

/** The call goes, and is listed in the result of the call `listedIn`. That one stays, so no message has to be made up. */
const listStep = (call, listedIn) => {
  if (call.id !== listedIn) return { call, listedIn, bodies: {}, freed: callTokens(call) - LINE_TOKENS };
  const bodies = largeStrings(call);
  const freedOfResult = tokensOf(call.result) - LIST_HEADING_TOKENS - LINE_TOKENS;
  const freed = freedByStubs(bodies.map(([, text]) => text)) + freedOfResult;
  return { call, listedIn, bodies: Object.fromEntries(bodies), freed };
};

/**
 * What a sweep would do now: a step for each call that it changes, and the ids of the thinking that it drops.
 * `freed` and `total` are tokens. `carried` is what it has cost so far, in tokens read again, not to have swept.
 */
const planSweep = (messages, keepTurns = DEFAULT_KEEP_TURNS) => {
  const listAfter = Math.max(LIST_AFTER_TURNS, keepTurns);
  const old = oldCalls(messages, keepTurns);
  // Between two messages of the user's, the last of the oldest calls holds the list of them all.
  const holders = new Map();
  for (const { call, age, prompts } of old) {
    if (age >= listAfter) holders.set(prompts, { id: call.id, count: (holders.get(prompts)?.count ?? 0) + 1 });
  }
  const steps = [];
  let carried = 0;
  for (const { call, age, prompts } of old) {
    const stub = stubStep(call);
    const isListed = age >= listAfter && holders.get(prompts).count > 1;
    const step = isListed ? listStep(call, holders.get(prompts).id) : stub;
    if (isListed || step.freed > 0) steps.push(step);
    carried += stub.freed * (age - keepTurns + 1) + (step.freed - stub.freed) * (age - listAfter + 1);
  }
  // Thinking is tied to all that came before it, so none of it can stay once an earlier block has changed.
  const thinking = messages.flatMap((message) => message.thinking);
  const freed = steps.length && sum(steps.map((step) => step.freed)) + sum(thinking.map(({ text }) => tokensOf(text)));
  return { steps, thinking: thinking.map(({ id }) => id), freed, carried, total: sum(messages.map(messageTokens)) };
};

/**
 * A sweep loses the prompt cache, so it is due only where that costs nothing or has been repaid. `moment` is
 * "cold" between prompts once the cache has expired, "warm" between prompts before that, or "full" when the host
 * would otherwise summarise.
 */
const isSweepDue = ({ freed, carried, total }, moment, hasHourlyCache = false) => {
  if (moment === "cold") return freed >= MIN_FREED_IF_COLD;
  if (freed < MIN_FREED) return false;
  if (moment === "full") return freed >= MIN_FREED_SHARE_OF_FULL_WINDOW * total;
  const price = (hasHourlyCache ? HOURLY_CACHE_WRITE : CACHE_WRITE) - CACHE_READ;
  return carried * CACHE_READ >= (total - freed + REWRITTEN_PREFIX_TOKENS) * price;
};

/** What ctx needs to carry a plan out. `wayBack` is "tool" if the agent has ctx_show, or else "shell". */
const sweepRequest = ({ steps, thinking, freed, total }, moment, wayBack) => ({
  steps: steps.map(({ call, stubsResult, bodies, listedIn }) => ({ ...call, stubsResult, bodies, listedIn })),
  thinking,
  wayBack,
  tokensBefore: Math.round(total),
  tokensAfter: Math.round(total - freed),
  losesCache: moment === "warm",
});

/** A call as it is after ctx's `replacement` for it: `{ result, bodies }`, or `{ isRemoved }`, which gives undefined. */
const replaced = (call, replacement) => {
  if (!replacement) return call;
  if (replacement.isRemoved) return undefined;
  return { ...call, input: withStrings(call.input, replacement.bodies ?? {}), result: replacement.result ?? call.result };
};
