// History in Pi. A conversation there is a tree, and a sweep holds only for the branch that it was made on:
// on another, the list of the calls that it removed may be missing. So each sweep is also an entry of its branch.

const SWEEP_ENTRY = "ctx-sweep";
const NO_USAGE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0 };

const isSweepEntry = (entry) => entry.type === "custom" && entry.customType === SWEEP_ENTRY;

/** Until the next reply, the size that Pi knows is the one from before the sweep. */
const isJustSwept = (branch) => {
  const last = branch.findLast((entry) => isSweepEntry(entry) || isReply(entry.message));
  return Boolean(last) && isSweepEntry(last);
};

/** Pi may keep the cache warm by itself while the user is away. */
const cacheOf = (branch) => {
  const last = branch.findLast((entry) => isReply(entry.message) || entry.kind === "cache_warm");
  const writer = branch.findLast((entry) => isReply(entry.message) && entry.message.usage?.cacheWrite > 0);
  return {
    repliedAt: last?.message?.timestamp ?? Date.parse(last?.timestamp),
    hasHourlyCache: process.env.PI_CACHE_RETENTION === "long" || writer?.message.usage.cacheWrite1h > 0,
  };
};

const wayBackWith = (tools) => {
  if (tools.some((name) => name.endsWith("ctx_show"))) return "tool";
  return tools.includes("bash") ? "shell" : undefined;
};

/** One conversation's sweeps. `history` is that part of ctx's reply to a start, and `send` gives ctx an event. */
const sweepsOf = (pi, { keepTurns, replacements: stored = {} } = {}, send) => {
  let sweeper;
  // In a fork, or after a purge, ctx keeps nothing for a sweep's stubs, so the originals are sent again.
  const isStored = (entry) => Object.keys(entry.data).every((id) => id in stored);

  const sendSweep = async (host, message) => {
    const reply = await send(host, message);
    if (reply.history?.replacements) {
      pi.appendEntry(SWEEP_ENTRY, reply.history.replacements);
      Object.assign(stored, reply.history.replacements);
    }
    return reply;
  };

  const sweeperOf = (host) => {
    if (sweeper) return sweeper;
    const replacements = {};
    const sweeps = host.sessionManager.getBranch().filter(isSweepEntry).filter(isStored);
    for (const { data } of sweeps) addReplacements(replacements, data);
    sweeper = sweeperFor({ keepTurns, replacements }, (message) => sendSweep(host, message));
    return sweeper;
  };

  const nameOf = (host) => callNamer(host.sessionManager.getEntries());
  const sweepIfDue = async (host, messages, request) => {
    const wayBack = wayBackWith(pi.getActiveTools());
    try {
      await sweeperOf(host).beforeRequest(neutralMessages(messages, nameOf(host)), { ...request, wayBack });
    } catch {
      // What earlier sweeps have done must still be applied.
    }
  };
  const swept = (host, messages) => {
    const { replacements } = sweeperOf(host);
    return Object.keys(replacements).length ? sweptMessages(messages, replacements, nameOf(host)) : messages;
  };
  const holdsNewSweep = (host) => {
    const branch = host.sessionManager.getBranch();
    return isJustSwept(branch) && isStored(branch.findLast(isSweepEntry));
  };

  return {
    async beforeRequest({ messages }, host) {
      const branch = host.sessionManager.getBranch();
      const { tokens, contextWindow } = host.getContextUsage() ?? {};
      const request = { tokens, window: contextWindow, ...cacheOf(branch) };
      const lastSweep = branch.findLast(isSweepEntry);
      if (lastSweep && !isStored(lastSweep)) request.repliedAt = 0; // the originals are in no cache
      await sweepIfDue(host, messages, request);
      const sent = swept(host, messages);
      if (!holdsNewSweep(host)) return { messages: sent };
      // Pi limits the reply to the room that the last one's usage leaves. Without any, it measures what it sends.
      return { messages: sent.map((message) => (isReply(message) ? { ...message, usage: NO_USAGE } : message)) };
    },

    async beforeSummary({ reason, preparation }, host) {
      if (reason === "threshold") {
        await sweepIfDue(host, host.sessionManager.buildSessionProjection().messages, { tokens: Infinity });
        if (holdsNewSweep(host)) return { cancel: true };
      }
      // Pi would summarise the originals, which may be several times the size of the window.
      preparation.messagesToSummarize = swept(host, preparation.messagesToSummarize);
      preparation.turnPrefixMessages = swept(host, preparation.turnPrefixMessages);
      return undefined;
    },

    changeBranch() {
      sweeper = undefined;
    },

    /** A conversation that has no file cannot be resumed. */
    async end({ reason }, host) {
      const isGone = reason !== "reload" && !host.sessionManager.getSessionFile();
      if (isGone && Object.keys(stored).length) await send(host, { event: "deleted" });
    },
  };
};
