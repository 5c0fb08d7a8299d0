// Stands in for the host: holds a conversation's messages, and asks policy.js, which is run before this, about them.
// Each line of input says what has changed and which moments pass. The answer is a sweep's request, or null.

let messages = [];

const swept = (replacements) =>
  messages
    .map((message) => ({ ...message, calls: message.calls.flatMap((call) => replaced(call, replacements[call.id]) ?? []) }))
    .filter(({ text, calls }) => text || calls.length > 0);

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { startsAnew, replacements, added, moments, hasHourlyCache } = JSON.parse(line);
    if (startsAnew) messages = [];
    else if (replacements) messages = swept(replacements);
    messages = messages.concat(added);
    const plan = planSweep(messages);
    const moment = moments.find((each) => isSweepDue(plan, each, hasHourlyCache));
    console.log(JSON.stringify(moment ? sweepRequest(plan, moment, "tool") : null));
  });
