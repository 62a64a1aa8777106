// oh-my-pi's native module. It acts on elements that it has found before, and searches for the effect.

import assert from "node:assert";
import { createRequire } from "node:module";
import { CANNOT, serve } from "./serve.mjs";

const require = createRequire(new URL("../../target/node/peers/", import.meta.url));
const { DesktopSession } = require("@oh-my-pi/pi-natives-linux-x64");
// It refuses pixels and keys in the background unless it may use /dev/uinput.
const REAL = { takeover: true };
const refs = new Map();
let session;

/** @param {string} window @param {{ role: string, name: string }} target @returns {Promise<string>} */
async function find(window, { role, name }) {
  const key = `${window} ${role} ${name}`;
  if (!refs.has(key)) {
    const { nodes } = await session.axFind(window, { title: name });
    refs.set(key, nodes.find((node) => node.title === name && node.role !== "statictext").ref);
  }
  return refs.get(key);
}

/** @param {string} window @param {any} step */
async function act(window, step) {
  const { args } = step;
  switch (step.tool) {
    case "list":
      return JSON.stringify(await session.listWindows());
    case "observe":
      // Without `all` it leaves out whole branches of a GTK 4 window.
      return (await session.axSnapshot(window, { all: true })).text;
    case "screenshot":
      return (await session.capture(args.display ? "desktop" : window)).data;
    case "click":
      if (!args.target) return session.click(window, args.x, args.y, REAL);
      return session.axPerform(await find(window, step), "press");
    case "set":
      return session.axSetValue(await find(window, step), args.value);
    case "type":
      return session.axType(await find(window, step), args.text);
    case "key":
      return session.axKeyChord(await find(window, step), [args.keys], REAL);
    case "menu":
      return session.menuSelect(window, args.path);
    case "scroll":
      return session.scroll(window, args.x, args.y, 0, args.direction === "down" ? 1 : -1, REAL);
    case "drag": {
      const path = args.path.map(([x, y]) => ({ x, y }));
      return session.drag(window, path, REAL);
    }
    default:
      return CANNOT;
  }
}

await serve(async (step) => {
  session ??= new DesktopSession();
  const [window, deadline] = [String(step.window.id), performance.now() + 3000];
  const shown = await act(window, step);
  if (typeof shown === "string") assert(shown.includes(step.sees), `${step.sees} did not show`);
  if (typeof shown === "string" || shown instanceof Uint8Array || shown === CANNOT) return shown;
  const seen = ["set", "type", "key"].includes(step.tool)
    ? async () => (await session.axNode(await find(window, step))).value?.includes(step.sees)
    : async () => (await session.axFind(window, { title: step.sees, limit: 1 })).nodes.length > 0;
  while (step.sees && !(await seen())) assert(performance.now() < deadline, `${step.sees} did not show`);
});
