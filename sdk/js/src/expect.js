// Assertions that wait. Each is the engine's `wait` command with a filter on the selector.

/** @import { Aim, Commands } from "./commands.js" */
/** @import { Target } from "./elements.js" */
/** @import { Session } from "./session.js" */
/** @import { Window } from "./surfaces.js" */
import { AIM } from "./elements.js";
import { DeskhandError } from "./errors.js";

/** @typedef {{ timeout?: number }} ExpectOptions In milliseconds; by default 5000. */

/** An assertion that does not hold in time throws `TIMEOUT`, with what was seen. */
export class Expectation {
  #session;
  #aim;
  #negated;

  /** @param {Session} session @param {Aim} aim @param {boolean} negated */
  constructor(session, aim, negated) {
    this.#session = session;
    this.#aim = aim;
    this.#negated = negated;
  }

  get not() {
    return new Expectation(this.#session, this.#aim, !this.#negated);
  }

  /** @param {Commands["wait"]} condition @param {ExpectOptions} [options] */
  async #wait(condition, { timeout = 5000 } = {}) {
    await this.#session.call("wait", { ...this.#aim, gone: this.#negated, ...condition, timeout: timeout / 1000 });
  }

  /** @param {string} filter */
  #filtered(filter) {
    if (this.#aim.target) return this.#aim.target + filter;
    throw DeskhandError.because("INVALID_ARGUMENT", "this assertion is for an element, not for a window");
  }

  /** @param {string} state @param {ExpectOptions} [options] */
  async #is(state, options) {
    await this.#wait({ target: this.#filtered(` (${this.#negated ? "not " : ""}${state})`), gone: false }, options);
  }

  /** A negated condition would also hold of an element that is not there.
   * @param {Commands["wait"]} condition @param {ExpectOptions} [options] */
  async #has(condition, options) {
    if (this.#negated) await this.not.toBeVisible(options);
    await this.#wait(condition, options);
  }

  /** @param {ExpectOptions} [options] */
  toBeVisible(options) {
    return this.#wait({}, options);
  }

  /** @param {ExpectOptions} [options] */
  toBeHidden(options) {
    return this.not.toBeVisible(options);
  }

  /** @param {ExpectOptions} [options] */
  toBeEnabled(options) {
    return this.not.toBeDisabled(options);
  }

  /** @param {ExpectOptions} [options] */
  toBeDisabled(options) {
    return this.#is("disabled", options);
  }

  /** @param {ExpectOptions & { checked?: boolean }} [options] */
  toBeChecked(options) {
    return (options?.checked === false ? this.not : this).#is("checked", options);
  }

  /** @param {ExpectOptions} [options] */
  toBeFocused(options) {
    return this.#is("focused", options);
  }

  /** @param {ExpectOptions} [options] */
  toBeSelected(options) {
    return this.#is("selected", options);
  }

  /** @param {string | number} value @param {ExpectOptions} [options] */
  async toHaveValue(value, options) {
    await this.#has({ target: this.#filtered(`: ${JSON.stringify(literal(value))}`) }, options);
  }

  /** @param {string} text Part of any name or value in it. @param {ExpectOptions} [options] */
  async toContainText(text, options) {
    await this.#has({ text: literal(text) }, options);
  }

  /** @param {string | RegExp} text The whole of its `textContent()`, or a pattern. @param {ExpectOptions} [options] */
  toHaveText(text, options) {
    const read = async () => {
      if (!(await this.#matches()).length) return undefined;
      const whole = (await this.#session.call("inspect", this.#aim)).target;
      return whole && (whole.value ?? whole.name);
    };
    return this.#poll(
      `the text ${text}`,
      read,
      (seen) => (text instanceof RegExp ? seen.search(text) >= 0 : seen === text),
      options,
    );
  }

  /** @param {number} count @param {ExpectOptions} [options] */
  toHaveCount(count, options) {
    return this.#poll(
      `${count} matches`,
      async () => (await this.#matches()).length,
      (seen) => seen === count,
      options,
    );
  }

  async #matches() {
    const args = { ...this.#aim, target: this.#filtered(""), limit: 10_000 };
    return (await this.#session.call("find", args)).elements ?? [];
  }

  /** For what no selector can say. @template T
   * @param {string} wanted @param {() => Promise<T | undefined>} read @param {(seen: T) => boolean} test
   * @param {ExpectOptions} [options] */
  async #poll(wanted, read, test, { timeout = 5000 } = {}) {
    for (const deadline = Date.now() + timeout; ; await this.#session.wait(25)) {
      const seen = await read();
      if (seen !== undefined && test(seen) !== this.#negated) return;
      if (Date.now() < deadline) continue;
      const expected = `expected ${this.#aim.target} ${this.#negated ? "not " : ""}to have ${wanted}`;
      throw DeskhandError.because("TIMEOUT", `${expected}, but saw ${JSON.stringify(seen) ?? "no such element"}`);
    }
  }
}

/** @param {unknown} value */
function literal(value) {
  if (typeof value === "string" || typeof value === "number") return String(value);
  throw DeskhandError.because("INVALID_ARGUMENT", "this assertion takes a string; toHaveText takes a pattern");
}

/** @param {Target | Window} subject A locator, an element or a window. */
export function expect(subject) {
  if (subject?.[AIM]) return new Expectation(subject[AIM][0], subject[AIM][1], false);
  throw DeskhandError.because(
    "INVALID_ARGUMENT",
    "expect takes a locator, an element or a window; check values with assert",
  );
}
