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
