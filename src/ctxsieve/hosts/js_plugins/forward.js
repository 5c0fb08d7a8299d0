import { spawn } from "node:child_process";

// Under 15 seconds, after which OpenClaw would block the tool.
const TIMEOUT_MS = 12000;

/** Give ctx one event. The reply is {} if ctx is missing, slow or broken. */
const forward = (message) =>
  new Promise((resolve) => {
    let child;
    const finish = (reply) => {
      clearTimeout(timer);
      resolve(reply ?? {});
    };
    const timer = setTimeout(() => {
      finish();
      child?.kill("SIGKILL");
    }, TIMEOUT_MS);
    try {
      const payload = JSON.stringify(message);
      const chunks = [];
      const env = { ...process.env, ...ENV };
      // Right after its answer, a headless OpenCode 2 ends its whole process group.
      const detached = message.event === "answer" && process.platform !== "win32";
      child = spawn(CTX[0], CTX.slice(1), { env, detached, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
      child.on("error", () => finish());
      child.on("close", () => {
        try {
          finish(JSON.parse(Buffer.concat(chunks).toString()));
        } catch {
          finish();
        }
      });
      child.stdout.on("data", (chunk) => chunks.push(chunk));
      child.stdin.on("error", () => {}).end(payload);
    } catch {
      finish();
    }
  });

/** Returns a wrapper for handlers: they never throw, and run only in the last copy to be loaded for this place. */
const guardFor = (place) => {
  const copies = (globalThis[Symbol.for("ctxsieve.copies")] ??= new Map());
  copies.set(place, COPY);
  return (handler) => async (...given) => {
    try {
      return copies.get(place) === COPY ? await handler(...given) : undefined;
    } catch {
      return undefined;
    }
  };
};

const isText = (block) => block.type === "text";
const textBlock = (text) => ({ type: "text", text });
const textOf = (blocks) => blocks.filter(isText).map((block) => block.text).join("\n");

/** The text of a message in Pi's form, which OMP and OpenClaw share, if the agent ends its turn with it. */
const answerIn = ({ role, stopReason, content }) => {
  const isFinal = role === "assistant" && stopReason === "stop" && !content.some((block) => block.type === "toolCall");
  return isFinal ? textOf(content) : "";
};

/** A result's blocks as the reply would have them, or undefined if it changes nothing. */
const revised = (blocks, { result, context }) => {
  if (!result && !context) return undefined;
  const kept = result ? [textBlock(result), ...blocks.filter((block) => !isText(block))] : blocks;
  return context ? [...kept, textBlock(context)] : kept;
};
