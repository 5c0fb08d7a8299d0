// Generated from the package's sources by `python3 scripts/dev.py plugin`.
const CTX = ["ctx", "hook", "plugin"];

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

// Claude Code's hooks module. Its interface is early access, so on any fault the host does what it would have done.

// What the module's own /compact is given, to tell it from one that the user types.
const OWN_REQUEST = "ctx-sweep";

const SHELLS = ["Bash", "PowerShell"];

// The kinds of reminder that the host repeats for as long as they hold. An old one may go with the result before it.
const REPEATED_REMINDERS = [
  ...["silent_turn_reminder", "todo_reminder", "task_reminder", "total_tokens_reminder", "token_usage"],
  ...["critical_system_reminder", "output_style", "plan_mode"],
];

const repeatedReminders = new Set(); // their texts
let keepTurns = null; // as ctx last gave it; null while history is switched off
let timer;
let hasSweepFailed = false; // then the user is spared a /compact after every prompt

/** Give ctx one event of this conversation, and return its part of the reply. */
async function ask($, event, agentId, fields) {
  const agent = agentId && (await $.agent.list()).find(({ id }) => id === agentId);
  if (agentId && !agent) return {}; // which tools it has is not known
  const payload = {
    hook_event_name: event,
    session_id: await $.session.id(),
    cwd: await $.session.cwd(),
    transcript_path: (await $.session.info()).transcriptPath,
    agent_id: agentId,
    agent_type: agent?.type,
    ...fields,
  };
  const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
  const { stdout } = await $.process.run(CTX, { stdin: JSON.stringify(payload), env });
  const reply = JSON.parse(stdout || "{}");
  if (reply.systemMessage) $.ui.log(reply.systemMessage);
  return reply.history ?? {};
}

const withoutReminders = (text) =>
  text.replace(/<system-reminder>([^]*?)<\/system-reminder>/g, (all, inner) => (repeatedReminders.has(inner.trim()) ? "" : all));

/** The text of a block of the request, with a NUL for whatever is not text. */
const textIn = ({ type, text, content = [] }) => {
  if (type === "text") return withoutReminders(text).trim();
  if (type !== "tool_result") return "\0";
  return typeof content === "string" ? withoutReminders(content).trim() : content.map(textIn).join("\n").trim();
};

/**
 * The ids of the results that are nothing but their text. Another comes with an image, an instruction file, or words
 * that the user typed meanwhile. The host does not show those in its rows, and drops them when a row is rebuilt.
 */
const plainResults = (sent, uses) => {
  const isPlain = (block) => textIn(block) === (block.type === "text" ? "" : uses.get(block.tool_use_id)?.text?.trim());
  const plainMessages = sent.filter(({ content }) => content.every(isPlain));
  return new Set(plainMessages.flatMap(({ content }) => content.map((block) => block.tool_use_id)));
};

const exitCodeOf = ({ tool, text, isError, result }) => {
  if (!SHELLS.includes(tool)) return undefined;
  if (isError) return Number(/^Exit code (\d+)/.exec(text)?.[1]) || undefined;
  const hasEnded = result && !result.interrupted && !result.backgroundTaskId && !result.returnCodeInterpretation;
  return hasEnded ? 0 : undefined;
};

/** The messages are those that the model is sent. The host's `rows` may reach further back, but know more of a call. */
async function neutralMessages($, rows, agentId) {
  const sent = await $.session.messages(agentId ? { as: "api", agentId } : { as: "api" });
  const uses = new Map(rows.flatMap((row) => row.toolUses).map((use) => [use.tool_use_id, use]));
  const plain = plainResults(sent, uses);
  const callOf = ({ id, name, input }) => {
    const use = uses.get(id) ?? {};
    return { id, tool: name, input, result: use.text, isError: use.isError, exitCode: exitCodeOf(use), mustStay: !plain.has(id) };
  };
  const blocksOf = (content, wanted) => content.filter(({ type }) => type === wanted);
  return sent
    .filter(({ content }) => blocksOf(content, "tool_result").length === 0)
    .map(({ role, content }) => ({
      role,
      text: blocksOf(content, "text").map(textIn).join("\n"),
      thinking: blocksOf(content, "thinking").map(({ thinking }) => ({ id: "thinking", text: thinking })),
      calls: blocksOf(content, "tool_use").map(callOf),
    }));
}

/** A row that is handed back with its `handle` stays as it was, so a changed one is built anew. */
const sweptRow = (row, replacements) => {
  const results = row.toolResults ?? [];
  const changesUse = ({ isRemoved, bodies = {} } = {}) => isRemoved || Object.keys(bodies).length > 0;
  const changesResult = ({ isRemoved, result } = {}) => isRemoved || result !== undefined;
  const isChanged =
    row.toolUses.some((use) => changesUse(replacements[use.tool_use_id])) ||
    results.some((result) => changesResult(replacements[result.tool_use_id]));
  if (!isChanged) return [row];
  const stays = ({ tool_use_id }) => !replacements[tool_use_id]?.isRemoved;
  const toolUses = row.toolUses.filter(stays).map(({ tool_use_id, tool, input }) => {
    return { tool_use_id, tool, input: withStrings(input, replacements[tool_use_id]?.bodies ?? {}) };
  });
  const toolResults = results.filter(stays).map(({ tool_use_id, text, isError }) => {
    return { tool_use_id, isError, text: replacements[tool_use_id]?.result ?? text };
  });
  if (!row.text && !toolUses.length && !toolResults.length) return [];
  return [{ role: row.role, text: row.text, toolUses, ...(toolResults.length ? { toolResults } : {}) }];
};

const isThinking = (row) => row.role === "assistant" && !row.text && !row.toolUses.length;

async function momentBetweenPrompts($) {
  const { promptCache } = await $.session.usage();
  return { moment: promptCache?.isWarm === false ? "cold" : "warm", hasHourlyCache: promptCache?.ttl === "1h" };
}

async function wayBack($) {
  const names = (await $.tool.list()).map(({ name }) => name);
  if (names.some((name) => name.endsWith("__ctx_show"))) return "tool";
  return names.some((name) => SHELLS.includes(name)) ? "shell" : undefined;
}

async function readSettings($) {
  keepTurns = (await ask($, "CtxHistory")).keepTurns ?? null;
}

/** The plan, if a sweep is due under the user's settings. */
async function duePlan($, rows, agentId, { moment, hasHourlyCache }) {
  await readSettings($);
  if (keepTurns === null || !(await wayBack($))) return undefined;
  const plan = planSweep(await neutralMessages($, rows, agentId), keepTurns);
  return isSweepDue(plan, moment, hasHourlyCache) ? plan : undefined;
}

/** The rows after a sweep, or undefined if there is none. */
async function sweep($, { messages: rows, agentId }, when) {
  const plan = await duePlan($, rows, agentId, when);
  if (!plan) return undefined;
  const request = sweepRequest(plan, when.moment, await wayBack($));
  const { replacements } = await ask($, "CtxSweep", agentId, { sweep: request });
  return replacements && rows.filter((row) => !isThinking(row)).flatMap((row) => sweptRow(row, replacements));
}

async function compact($, event, next) {
  const nothing = () => undefined;
  if (event.instructions?.trim() === OWN_REQUEST) {
    const messages = await sweep($, event, await momentBetweenPrompts($)).catch(nothing);
    return messages ? { messages } : { skip: "ctx left the history as it is" };
  }
  if (event.trigger === "precompute") {
    const plan = await duePlan($, event.messages, event.agentId, { moment: "full" }).catch(nothing);
    return plan ? { skip: "ctx will retire old results instead" } : next(event);
  }
  const messages = event.trigger === "auto" && (await sweep($, event, { moment: "full" }).catch(nothing));
  return messages ? { messages } : next(event);
}

async function isDueBetweenPrompts($) {
  const when = await momentBetweenPrompts($);
  const rows = await $.session.messages();
  const seemsDue = isSweepDue(planSweep(await neutralMessages($, rows), keepTurns), when.moment, when.hasHourlyCache);
  return seemsDue && Boolean(await duePlan($, rows, undefined, when)); // only this starts a process
}

/** Between prompts, the only way to rewrite history is to run /compact. Look again when the cache has expired. */
async function sweepIfDue($) {
  if (keepTurns === null || hasSweepFailed || (await $.session.info()).state?.status !== "idle") return;
  if (await isDueBetweenPrompts($)) {
    hasSweepFailed = true;
    await $.command.run({ command: "compact", args: OWN_REQUEST });
    hasSweepFailed = await isDueBetweenPrompts($);
    return;
  }
  const left = (await $.session.usage()).promptCache?.expiresAt - (await $.clock.now());
  if (left > 0) checkAfter($, left + 1000);
}

function checkAfter($, milliseconds) {
  timer?.cancel();
  timer = $.clock.after(milliseconds, () => sweepIfDue($).catch(() => undefined));
}

export function register(on) {
  on("session.compact", ($, event, next) => compact($, event, next));
  on("prompt.attachment", { type: REPEATED_REMINDERS }, ($, event, next) => {
    repeatedReminders.add(event.text.trim());
    return next(event);
  });
  on("session.start", async ($, event, next) => {
    await readSettings($).catch(() => undefined); // which also tells `ctx doctor` that this module is loaded
    checkAfter($, 1000);
    return next(event);
  });
  on("session.state", ($, event, next) => {
    if (event.status === "idle") checkAfter($, 200);
    else timer?.cancel();
    return next(event);
  });
}
