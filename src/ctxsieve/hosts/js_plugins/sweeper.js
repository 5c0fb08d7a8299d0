// These hosts keep the originals of what a sweep has retired, so its replacements are applied again at every request.

const CACHE_LIFETIME_MS = 5 * 60_000;
const HOURLY_CACHE_LIFETIME_MS = 60 * 60_000;
// The window counts as full before the host would summarise, and in a large one before each request becomes costly.
const FULL_SHARE = 0.7;
const FULL_TOKENS = 160_000;

/**
 * Which of `isSweepDue`'s moments a request comes at, if any. `tokens` and `repliedAt` are those of the last reply,
 * and `window` is the model's.
 */
const momentOf = (messages, { tokens, window, repliedAt, hasHourlyCache }) => {
  const lifetime = hasHourlyCache ? HOURLY_CACHE_LIFETIME_MS : CACHE_LIFETIME_MS;
  const isBetweenPrompts = messages.at(-1)?.role === "user";
  if (isBetweenPrompts && Date.now() - repliedAt > lifetime) return "cold";
  if (tokens >= Math.min(FULL_TOKENS, FULL_SHARE * (window || Infinity))) return "full";
  return isBetweenPrompts ? "warm" : undefined;
};

const afterSweeps = (messages, replacements) =>
  messages.map((message) => ({
    ...message,
    thinking: message.thinking.filter(({ id }) => !replacements[id]),
    calls: message.calls.flatMap((call) => replaced(call, replacements[call.id]) ?? []),
  }));

/** A reply that has lost all its calls is no longer sent, so it no longer counts as a turn. */
const isSent = ({ role, text, thinking, calls }) => role === "user" || text || thinking.length > 0 || calls.length > 0;

/** A later sweep sees the stubs in a call's input, so it does not name them again. They must stay all the same. */
const addReplacements = (replacements, added) => {
  for (const [id, replacement] of Object.entries(added)) {
    const earlier = replacements[id];
    replacements[id] = earlier ? { ...earlier, ...replacement, bodies: { ...earlier.bodies, ...replacement.bodies } } : replacement;
  }
};

/** One agent's sweeps. `history` is that part of ctx's reply to a start, and `send` gives ctx an event of this agent's. */
const sweeperFor = ({ keepTurns = null, replacements = {} } = {}, send) => {
  let refusedAt; // how many prompts there had been when ctx last refused; it is not asked again before the next
  return {
    replacements,
    /** Sweep if that is due. `originals` are the policy's neutral messages, as the host has kept them. */
    async beforeRequest(originals, request) {
      const moment = keepTurns !== null && request.wayBack && momentOf(originals, request);
      const prompts = originals.filter(({ role }) => role === "user").length;
      if (!moment || prompts === refusedAt) return;
      const plan = planSweep(afterSweeps(originals, replacements).filter(isSent), keepTurns);
      if (!isSweepDue(plan, moment, request.hasHourlyCache)) return;
      const { history } = await send({ event: "sweep", sweep: sweepRequest(plan, moment, request.wayBack) });
      if (history?.replacements) addReplacements(replacements, history.replacements);
      else refusedAt = prompts;
    },
  };
};
