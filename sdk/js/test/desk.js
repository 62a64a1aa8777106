// A private desktop with the GTK 3 witness on it, for one test.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { connect, findBinary } from "../src/node.js";

export const repository = fileURLToPath(new URL("../../../", import.meta.url));

export async function until(holds, describe = () => String(holds)) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(5)) {
    assert.ok(Date.now() < deadline, `waited in vain for ${describe()}`);
  }
}

/** The environment of a user who has nothing but an empty home folder. */
export function newUser(test, before = async () => {}) {
  const HOME = mkdtempSync(join(tmpdir(), "home-"));
  test.after(async () => {
    await before();
    rmSync(HOME, { recursive: true, maxRetries: 5 });
  });
  return { HOME, PATH: process.env.PATH, LANG: "C.UTF-8", DESKHAND_BIN: findBinary() };
}

const fits = (seen, wanted) =>
  wanted?.constructor === Object
    ? Object.keys(wanted).every((key) => isDeepStrictEqual(seen[key], wanted[key]))
    : isDeepStrictEqual(seen, wanted);

export async function desk(test) {
  const env = newUser(test, async () => {
    await computer.close();
    owner.stdin.end();
    await once(owner, "exit");
  });
  const options = { env, desktop: "test" };
  const computer = connect(options);
  const desktop = (...args) => spawn(findBinary(), ["desktop", ...args], { env, stdio: ["pipe", "pipe", "inherit"] });
  const owner = desktop("start", "test", "--attached");
  await once(owner.stdout, "readable");
  const witness = join(repository, "crates/testkit/fixtures/gtk3_app.py");
  const app = desktop("run", "test", "--", "/usr/bin/python3", "-B", witness, "gtk3");
  const record = [];
  createInterface(app.stdout).on("line", (line) => record.push(JSON.parse(line)));
  const saw = (name, wanted, from = 0) =>
    until(
      () => record.slice(from).some(([seen, value]) => seen === name && fits(value, wanted)),
      () => `${name} = ${JSON.stringify(wanted)}; saw ${JSON.stringify(record.slice(from))}`,
    );
  await saw("Ready", true);
  await computer.tools.wait({ window: "Witness", target: 'button "Add one"', timeout: 60 });
  return { computer, options, record, saw, app };
}
