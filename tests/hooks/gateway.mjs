// Stands in for OpenClaw: loads a plugin, fires one hook, and prints what came of it.
import { pathToFileURL } from "node:url";

const [entry, name, call] = process.argv.slice(2);
const { event, context } = JSON.parse(call);
const handlers = {};
const warnings = [];
const plugin = (await import(pathToFileURL(entry))).default;
plugin.register({
  on: (hook, handler) => (handlers[hook] = handler),
  logger: { warn: (text) => warnings.push(text) },
});
const result = (await handlers[name](event, context)) ?? null;
console.log(JSON.stringify({ result, warnings }));
