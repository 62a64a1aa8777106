// The way from a helper to the engine. The sandbox and Node differ only in the host that they give it.

/** @import { Commands, Failure, Outcome, Picture } from "./commands.js" */
import { DeskhandError } from "./errors.js";

/**
 * @typedef {{ readOnly?: boolean, deadline?: number }} Limits Those of the `computer.run` that is in progress.
 * @typedef {{ tool: string, args: object, read_only: boolean, dialect?: string }} Request
 * @typedef {{ ok?: any, error?: Failure }} Reply
 * @typedef {{ timeout?: number, interval?: number }} WaitOptions In milliseconds; by default 5000 and 25.
 */

/**
 * @typedef {object} Host
 * @property {string} platform As Node names it.
 * @property {(request: Request, milliseconds?: number) => Reply | Promise<Reply>} send
 * @property {() => Limits} limits
 * @property {<T>(limits: Limits, work: () => T) => Promise<Awaited<T>>} within
 * @property {(code: string, args: unknown[]) => Promise<unknown>} evaluate Runs code in the sandbox.
 * @property {(text: string) => void} write
 * @property {(image: { data: string }) => void} show
 * @property {(base64: string) => Uint8Array} decode
 * @property {(picture: Picture) => string | null} save
 * @property {() => Promise<unknown>} close
 */

export class Session {
  #closed = false;
  /** @type {unknown} The last result that displayed itself. */
  displayed;
  /** @type {Map<string, string>} The frame that each display's pixels refer to. */
  frames = new Map();

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  /**
   * @template {keyof Commands} Tool
   * @param {Tool} tool
   * @param {Commands[Tool]} args
   * @returns {Promise<Outcome>}
   */
  call(tool, args) {
    return this.send(tool, args);
  }

  /**
   * Acts without asking what changed. The engine lets the app settle before the next read.
   * @template {keyof Commands} Tool
   * @param {Tool} tool
   * @param {Commands[Tool]} args
   */
  async act(tool, args) {
    await this.send(tool, { quiet: true, ...args });
  }

  /** @param {string} tool @param {object} args @param {string} [dialect] @returns {Promise<any>} */
  async send(tool, args, dialect) {
    if (this.#closed) throw DeskhandError.because("CONTROL_STOPPED", "this session was closed");
    const request = { tool, args, dialect, read_only: Boolean(this.host.limits().readOnly) };
    const { ok, error } = await this.host.send(request, this.left());
    if (!error) return ok;
    this.left(error.sent);
    throw DeskhandError.from(error, tool);
  }

  /**
   * The milliseconds that the `computer.run` in progress has left. Throws when it has none.
   * @param {Failure["sent"]} [sent]
   */
  left(sent = "no") {
    const { deadline } = this.host.limits();
    if (deadline === undefined) return undefined;
    const left = Math.ceil(deadline - Date.now());
    if (left > 0) return left;
    throw Session.late(sent);
  }

  /** @param {Failure["sent"]} sent */
  static late(sent) {
    return DeskhandError.from({ code: "TIMEOUT", message: "computer.run ran out of time", sent, retry: "reobserve" });
  }

  /**
   * @template T
   * @param {number | (() => T)} until Milliseconds to sleep, or a test that is repeated until its result is truthy.
   * @param {WaitOptions} [options]
   * @returns {Promise<NonNullable<Awaited<T>> | undefined>}
   */
  async wait(until, { timeout = 5000, interval = 25 } = {}) {
    if (typeof until !== "function") {
      if (!(until >= 0)) throw DeskhandError.because("INVALID_ARGUMENT", "wait takes milliseconds or a function");
      await new Promise((resolve) => setTimeout(resolve, Math.min(until, this.left() ?? until)));
      return void this.left();
    }
    for (const deadline = Date.now() + timeout; ; ) {
      const result = await until();
      if (result) return result;
      const left = deadline - Date.now();
      if (!(left > 0)) throw DeskhandError.because("TIMEOUT", `what wait() tests did not hold within ${timeout} ms`);
      await this.wait(Math.min(interval, left));
    }
  }

  /** @template T @param {T} result @param {{ text?: string, image?: { data: string } }} shown */
  display(result, { text, image }) {
    if (text !== undefined) this.host.write(text);
    if (image) this.host.show(image);
    this.displayed = result;
    return result;
  }

  async close() {
    if (this.#closed) return;
    const closing = this.host.close();
    this.#closed = true;
    await closing;
  }

  reopen() {
    this.#closed = false;
    this.displayed = undefined;
  }
}

/** @param {unknown} condition @param {string} [message] @returns {asserts condition} */
export function assert(condition, message = "an assertion failed") {
  if (!condition) throw Object.assign(new Error(message), { name: "AssertionError" });
}

/** Helpers take waits in milliseconds, and the engine in seconds. @param {number} [milliseconds] */
export const seconds = (milliseconds) => (milliseconds == null ? undefined : milliseconds / 1000);
