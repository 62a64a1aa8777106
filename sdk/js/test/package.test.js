// The life of the binary under the Node package, and the examples.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { connect, errors } from "../src/node.js";
import { desk, newUser, repository, until } from "./desk.js";

const output = async (env, program, ...args) =>
  (await promisify(execFile)(program, args, { env, cwd: repository, timeout: 120_000 })).stdout;

test("bad options, a missing binary and a closed session each get their error", async (t) => {
  assert.throws(() => connect({ read_only: true }), /INVALID_ARGUMENT: there is no option read_only/);
  assert.throws(() => connect({ allow: [] }), /`allow` is empty/);
  await assert.rejects(connect({ binary: "/no/such/deskhand" }).windows(), /LAUNCH_FAILED.*DESKHAND_BIN/);
  const computer = connect({ env: newUser(t) });
  assert.equal(await computer.run("'\\u2028' + 'é'.repeat(1e6)"), `\u2028${"é".repeat(1e6)}`);
  await assert.rejects(computer.tools.click({ x: Number.NaN }), errors.InvalidArgument);
  await assert.rejects(computer.run("1", { timeout: Infinity }), errors.InvalidArgument);
  const running = assert.rejects(computer.run("for (;;);"), errors.ControlStopped);
  await computer.close();
  await running;
  await assert.rejects(computer.windows(), /this session was closed/);
});

test("a script that never closes its session still ends, and so does the binary", async (t) => {
  const { options } = await desk(t);
  const code = `const { setupComputerUseRuntime } = await import("${pathToFileURL(repository)}sdk/js/scripts/computer-use-client.mjs");
    await setupComputerUseRuntime({ globals: globalThis });
    globalThis.nodeRepl = { write: console.log, emitImage: (bytes) => console.log("image", bytes[1]) };
    await (await agent.computerUse.getApp("witness-gtk3")).getAXStateAndScreenshot();
    const { computer } = await import("./sdk/js/src/node.js");
    const { path } = await computer.screenshot({ silent: true });
    console.log(JSON.stringify([path, fs.statSync(path).size, fs.readFileSync("/proc/thread-self/children", "utf8")]));`;
  const env = { ...options.env, DESKHAND_DESKTOP: "test" };
  const printed = await output(env, process.execPath, "-e", `(async () => { ${code} })()`);
  assert.match(printed, /Add one.*\nimage 80\n/s);
  const [path, size, child] = JSON.parse(printed.trim().split("\n").at(-1));
  assert.ok(size > 1000 && !existsSync(path) && Number(child));
  const state = () => readFile(`/proc/${Number(child)}/stat`, "utf8").catch(() => ") Z");
  await until(async () => (await state()).includes(") Z"));
});

test("the policy's options reach the binary", async (t) => {
  const { options, record } = await desk(t);
  for (const policy of [{ readOnly: true }, { deny: ["other", "witness-gtk3"] }, { allow: "other" }]) {
    const computer = connect({ ...options, ...policy });
    await assert.rejects(computer.tools.click({ window: "Witness", target: '"Add one"' }), /NOT_ALLOWED|NOT_FOUND/);
    await computer.close();
  }
  assert.ok(!record.some(([name]) => name === "Count"));
});

test("the examples do what they say", async (t) => {
  const env = newUser(t);
  const deskhand = (...args) => output(env, env.DESKHAND_BIN, ...args);
  const note = join(env.HOME, "note.txt");
  assert.match(await output(env, process.execPath, "examples/save_note.mjs", note), /note\.txt - Mousepad/);
  assert.equal(readFileSync(note, "utf8"), "Written from Node.\n");

  assert.match(await deskhand("skill"), /^---\nname: deskhand\ndescription: /);
  const computer = connect({ env: newUser(t, () => computer.close()), desktop: "private" });
  const code = readFileSync(join(repository, "examples/replace.js"), "utf8");
  assert.equal((await computer.tools.run({ code, timeout: 120 })).text, "The meeting is on Friday.");
});
