// Hands OpenClaw's events to graphmem-hook, which decides what is recalled and what is kept.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

const TIMEOUT_MS = 14_000; // OpenClaw stops waiting after 15 s

function callHook(action, event, context, logger) {
  return new Promise((resolve, reject) => {
    const [file, ...flags] = JSON.parse(readFileSync(new URL("command.json", import.meta.url)));
    const hook = execFile(file, [action, ...flags], { timeout: TIMEOUT_MS }, (error, out, err) => {
      if (err) logger.warn(err.trim());
      return error ? reject(error) : resolve(out);
    });
    hook.stdin.on("error", () => {}); // a hook that died is reported above
    hook.stdin.end(JSON.stringify({ event, context }));
  })
    .then((out) => (out ? JSON.parse(out) : undefined))
    .catch((error) => void logger.warn(`graphmem: ${action} failed: ${error.message}`));
}

export default {
  id: "graphmem",
  name: "graphmem",
  register(api) {
    api.on("before_prompt_build", ({ prompt, currentUserMessage }, context) =>
      callHook("search", { prompt, currentUserMessage }, context, api.logger),
    );
    api.on("agent_end", ({ messages }, context) =>
      callHook("ingest", { messages }, context, api.logger),
    );
  },
};
