// What Node gives a session: a process to talk to, files, and the limits of the `computer.run` in progress.

/** @import { Connection } from "./connection.js" */
/** @import { Limits } from "./session.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Session } from "./session.js";

/** @typedef {{ write(text: string): void, emitImage(bytes: Uint8Array): void }} Repl */

const LONGEST_SCRIPT = 300;
/** How long a cancelled step may take to say whether its input was sent. */
const GRACE = 1000;

/** Results display themselves only in a host that has a place for them. */
const repl = () => /** @type {{ nodeRepl?: Repl }} */ (globalThis).nodeRepl;

/** A value as JavaScript source. @param {any} value @returns {string} */
function source(value) {
  if (typeof value === "function" || value instanceof RegExp) return `(${value})`;
  if (Array.isArray(value)) return `[${value.map(source)}]`;
  if (value?.constructor !== Object) return JSON.stringify(value) ?? "undefined";
  return `{${Object.entries(value).map(([key, item]) => `[${JSON.stringify(key)}]:${source(item)}`)}}`;
}

/** @param {Connection} connection */
export function nodeSession(connection) {
  /** @type {AsyncLocalStorage<Limits>} */
  const running = new AsyncLocalStorage();
  let folder = "";
  let saved = 0;
  const removeFolder = () => folder && rmSync(folder, { recursive: true, force: true });

  /** @type {Session} */
  const session = new Session({
    platform: process.platform,
    limits: () => running.getStore() ?? {},

    async send(request, milliseconds) {
      const reply = await connection.send(request, milliseconds);
      if (reply.ok?.notice) process.emitWarning(reply.ok.notice, "DeskhandNotice");
      if (reply.ok?.route === "takeover") repl()?.write(reply.ok.text);
      return reply;
    },

    /** @returns {Promise<any>} */
    async within(limits, work) {
      let timer;
      /** @type {Promise<never>} */
      const late = new Promise((_, reject) => {
        if (limits.deadline)
          timer = setTimeout(() => reject(Session.late("maybe")), limits.deadline - Date.now() + GRACE);
      });
      try {
        return await Promise.race([running.run(limits, work), late]);
      } finally {
        clearTimeout(timer);
      }
    },

    async evaluate(code, args) {
      const left = session.left();
      const { value, printed, image } = await session.call("run", {
        code: `globalThis.args = ${source(args)}; ${code}`,
        timeout: left && Math.min(left / 1000, LONGEST_SCRIPT),
      });
      if (printed) (repl() ?? { write: console.log }).write(printed.slice(0, -1));
      if (image) session.host.show(image);
      return value;
    },

    write: (text) => repl()?.write(text),
    show: ({ data }) => repl()?.emitImage(Buffer.from(data, "base64")),
    decode: (data) => Buffer.from(data, "base64"),

    save({ data, format }) {
      if (!folder) process.once("exit", removeFolder);
      folder ||= mkdtempSync(join(tmpdir(), "deskhand-"));
      const path = join(folder, `${++saved}.${format}`);
      writeFileSync(path, data, "base64");
      return path;
    },

    async close() {
      await connection.close();
      process.off("exit", removeFolder);
      removeFolder();
    },
  });
  return session;
}
