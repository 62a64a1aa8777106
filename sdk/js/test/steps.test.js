// Runs the tables in sdk/steps, in Node and in the sandbox.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { errors, expect } from "../src/node.js";
import { desk, repository } from "./desk.js";

const AsyncFunction = (async () => {}).constructor;
const read = (table) => readFileSync(join(repository, "sdk/steps", table), "utf8");

/** Each takes a function's body, and keeps the global variables that it sets. */
const runtimes = {
  Node(computer) {
    Object.assign(globalThis, { computer, agent: computer.agent, expect, errors });
    return (code) => new AsyncFunction(code)();
  },
  "the sandbox": (computer) => async (code) => (await computer.tools.run({ code, timeout: 120 })).value,
};

/** Gives the checks that do not hold. */
function script(step, checks) {
  const [, names, call] = /^(?:([\w[\]]+) = )?(.*)$/.exec(step.replaceAll("**{", "{"));
  const failure = checks.find((check) => check.startsWith("fails "))?.slice(6);
  if (failure) {
    const kind =
      failure === failure.toUpperCase() ? `error.code === "${failure}"` : `error instanceof errors.${failure}`;
    const caught = failure === "DeskhandError" ? "error.sent === 'no'" : kind;
    return `try { await ${call} } catch (error) { return ${caught} ? [] : [String(error)] } return ["no failure"]`;
  }
  const tests = checks.map((check) => `${check} ? [] : ${JSON.stringify(check)} + " of " + JSON.stringify(it)`);
  return `const it = ${names ? `${names} = ` : ""}await (${call}); return [${tests}].flat()`;
}

for (const [name, runtime] of Object.entries(runtimes)) {
  for (const table of ["computer.txt", "javascript.txt"]) {
    test(`the steps of ${table} work in ${name}`, async (t) => {
      const { computer, record, saw } = await desk(t);
      const run = runtime(computer);
      await run("len = (list) => list.length; has = (whole, part) => whole.includes(part)");
      for (const line of read(table).match(/^[^#\n].*/gm)) {
        const [step, ...checks] = line.split(" | ");
        const from = record.length;
        try {
          const own = checks.filter((check) => !check.startsWith("saw "));
          assert.deepEqual(await run(script(step, own)), []);
          for (const [, key, value] of line.matchAll(/\| saw (\w+) ([^|]+)/g)) await saw(key, JSON.parse(value), from);
        } catch (error) {
          assert.fail(`${step}\n${error.message}`);
        }
      }
    });
  }
}

test("the tables call every described method", () => {
  const pointer = "screenshot zoom click doubleClick move drag scroll type press holdKeys holdMouse";
  const described = {
    computer: `${pointer} displays display windows window focusedWindow elementAt focusedElement ref run capabilities
      clipboard.read clipboard.write apps.list apps.open control.acquire control.release control.state`,
    win: `${pointer} raise ax observe find ref menu.items menu.select bringToCurrentSpace`,
    "(add|row|fields\\[0]|locator\\(.*\\))": `value setValue selectText bounds attributes actions perform press type click
      doubleClick focus parent children`,
    use: "getState getApp getWindow listApps requestAccess stop",
    app: `getAXState getScreenshot getAXStateAndScreenshot elements paste click drag pressKey scroll selectText setValue
      typeText performSecondaryAction`,
    tools: `list_apps list_windows get_app_state left_click left_click_drag scroll type set_value select_text key paste
      perform_action request_access stop_computer_control`,
  };
  const tables = read("computer.txt") + read("javascript.txt");
  for (const [receiver, methods] of Object.entries(described)) {
    for (const method of methods.split(/\s+/)) assert.match(tables, new RegExp(`\\b${receiver}\\.${method}\\(`));
  }
});
