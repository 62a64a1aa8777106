// One `deskhand serve` process: found, started on the first call, and ended with its connection or with Node.

/** @import { ChildProcess } from "node:child_process" */
/** @import { Socket } from "node:net" */
/** @import { Code, Sent } from "./commands.js" */
/** @import { Reply, Request } from "./session.js" */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { DeskhandError } from "./errors.js";

/**
 * The options of the `deskhand` command. `DESKHAND_*` variables apply as well.
 * @typedef {object} Options
 * @property {string} [desktop] `private`, or the name of a private desktop.
 * @property {boolean} [readOnly]
 * @property {string | string[]} [allow]
 * @property {string | string[]} [deny]
 * @property {"auto" | "ask" | "never"} [takeover]
 * @property {string} [trace]
 * @property {string} [binary]
 * @property {Record<string, string | undefined>} [env]
 */

const FLAGS = ["desktop", "readOnly", "allow", "deny", "takeover", "trace"];
const MILLISECONDS_TO_END = 10_000;

/** `DESKHAND_BIN`, else the binary that came with this package, else the one on `PATH`. */
export function findBinary(env = process.env) {
  const own = fileURLToPath(new URL(`../bin/deskhand${process.platform === "win32" ? ".exe" : ""}`, import.meta.url));
  return env.DESKHAND_BIN || (existsSync(own) ? own : "deskhand");
}

/** @param {Options} options */
function flags(options) {
  if (options.allow?.length === 0) {
    throw DeskhandError.because("INVALID_ARGUMENT", "`allow` is empty; name an app, or leave it out to allow all");
  }
  return Object.entries(options).flatMap(([name, given]) => {
    if (!FLAGS.includes(name)) {
      throw DeskhandError.because(
        "INVALID_ARGUMENT",
        `there is no option ${name}; use ${FLAGS.join(", ")}, binary, env`,
      );
    }
    return [given ?? []].flat().map((value) => `--${name.replace("readOnly", "read-only")}=${value}`);
  });
}

/** @param {Code} code @param {string} message @param {Sent} sent @returns {Reply} */
const failure = (code, message, sent = "no") => ({ error: { code, message, sent, retry: "never" } });

/** JSON would turn them into null, which counts as absent. @param {string} name @param {unknown} value */
function refuseNonNumbers(name, value) {
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  throw DeskhandError.because("INVALID_ARGUMENT", `\`${name}\` cannot be ${value}`);
}

/** It never starts a second process: that one would give the old refs to other elements. */
export class Connection {
  #binary;
  #env;
  #flags;
  /** @type {ChildProcess | undefined} */
  #child;
  /** @type {Reply | undefined} The answer to every call once the process has ended. */
  #ended;
  /** @type {Map<number, (reply: Reply) => void>} */
  #calls = new Map();
  #lastId = 0;

  /** @param {Options} options */
  constructor({ binary, env, ...options }) {
    this.#binary = binary;
    this.#env = env;
    this.#flags = flags(options);
  }

  get exitCode() {
    return this.#child?.exitCode ?? undefined;
  }

  #start() {
    const binary = this.#binary ?? findBinary({ ...process.env, ...this.#env });
    const child = spawn(binary, ["serve", ...this.#flags], {
      env: this.#env,
      stdio: ["pipe", "pipe", "inherit"],
      windowsHide: true,
    });
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const reply of lines.map((line) => JSON.parse(line))) this.#calls.get(reply.id)?.(reply);
    });
    // A process that is gone is reported below.
    child.stdin.on("error", () => {});
    child.on("error", ({ message }) => {
      this.#end(failure("LAUNCH_FAILED", `cannot start deskhand (${message}); set DESKHAND_BIN to its path`));
    });
    child.on("close", () => {
      const message = "deskhand has ended, and its stderr says why; connect again";
      this.#end(failure("INTERNAL", message), failure("INTERNAL", message, "maybe"));
    });
    return child;
  }

  /** @param {Reply} later @param {Reply} running */
  #end(later, running = later) {
    this.#ended ??= later;
    for (const answer of this.#calls.values()) answer(running);
  }

  /** An idle connection lets Node exit. @param {"ref" | "unref"} how */
  #hold(how) {
    this.#child?.[how]();
    /** @type {Socket | undefined} */ (this.#child?.stdout)?.[how]();
  }

  /** @param {number} id */
  #cancel(id) {
    this.#child?.stdin?.write(`{"cancel":${id}}\n`);
  }

  /** @param {Request} request @param {number} [milliseconds] When to cancel it. @returns {Promise<Reply>} */
  async send(request, milliseconds) {
    if (this.#ended) return this.#ended;
    const id = ++this.#lastId;
    const line = JSON.stringify({ id, ...request }, refuseNonNumbers);
    this.#child ??= this.#start();
    this.#child.stdin?.write(`${line}\n`);
    this.#hold("ref");
    const timer = milliseconds === undefined ? undefined : setTimeout(() => this.#cancel(id), milliseconds + 1);
    return new Promise((resolve) => {
      this.#calls.set(id, (reply) => {
        clearTimeout(timer);
        this.#calls.delete(id);
        if (!this.#calls.size) this.#hold("unref");
        resolve(reply);
      });
    });
  }

  async close() {
    const child = this.#child;
    if (!child || this.#ended) return;
    for (const id of this.#calls.keys()) this.#cancel(id);
    child.stdin?.end();
    const timer = setTimeout(() => child.kill("SIGKILL"), MILLISECONDS_TO_END);
    await new Promise((resolve) => child.on("close", resolve));
    clearTimeout(timer);
  }
}
