// Handles of elements: by ref, and by a selector that the engine waits for.

/** @import { Aim, Button, Direction, ElementInfo, Paste, Selection } from "./commands.js" */
/** @import { Session } from "./session.js" */
import { DeskhandError } from "./errors.js";
import { seconds } from "./session.js";

/**
 * @typedef {{ takeover?: boolean, timeout?: number }} ActOptions `timeout`: milliseconds that a locator waits.
 * @typedef {{ button?: Button, count?: number, modifiers?: string[], menu?: string[], takeover?: boolean }} ClickOptions
 */

/** The key under which `expect` finds a handle's session and aim. */
export const AIM = Symbol("aim");

/** @param {string | string[]} keys */
export const chord = (keys) => (Array.isArray(keys) ? keys.join("+") : keys);

/** What can be done to an element, however it is named. */
export class Target {
  #session;
  #aim;

  /** @param {Session} session @param {{ window?: string, target: string }} aim */
  constructor(session, aim) {
    if (!String(aim.target ?? "").trim() || typeof aim.target !== "string") {
      throw DeskhandError.because("INVALID_ARGUMENT", 'name an element by a string: e12, or button "Save"');
    }
    this.#session = session;
    this.#aim = aim;
  }

  /** @returns {[Session, Aim & { target: string }]} */
  get [AIM]() {
    return [this.#session, this.#aim];
  }

  /** @template {ActOptions} Options @param {Options} [options] */
  #with(options) {
    return { ...options, ...this.#aim, timeout: seconds(options?.timeout) };
  }

  async #info() {
    return /** @type {ElementInfo} */ ((await this.#session.call("inspect", this.#aim)).target);
  }

  /** The whole value, however long. A password field has none. */
  async value() {
    return (await this.#info()).value;
  }

  /** Its value or, for an element without one, its name. */
  async textContent() {
    const { value, name } = await this.#info();
    return value ?? name;
  }

  /** In desktop coordinates, which are not a screenshot's pixels. */
  async bounds() {
    return (await this.#info()).bounds;
  }

  attributes() {
    return this.#info();
  }

  async actions() {
    return (await this.#info()).actions;
  }

  async isChecked() {
    return (await this.#info()).states.includes("checked");
  }

  async isEnabled() {
    return !(await this.#info()).states.includes("disabled");
  }

  /** The element as it is now, with its `role`, `title` and so on. @returns {Promise<Element>} */
  async element() {
    return new Element(this.#session, await this.#info());
  }

  /** @returns {Promise<Element | null>} */
  async parent() {
    const { parent } = await this.#info();
    return parent ? new Ref(this.#session, { target: parent }).element() : null;
  }

  /** @returns {Promise<Element[]>} */
  async children() {
    return Element.all(this.#session, await this.#session.call("inspect", this.#aim));
  }

  /** Sets a text, a number, a checked state or an option, and reads it back.
   * @param {string | number | boolean} value @param {ActOptions} [options] */
  setValue(value, options) {
    return this.#session.act("set", { ...this.#with(options), value: /** @type {string} */ (value) });
  }

  /** @param {string} text @param {ActOptions} [options] */
  fill(text, options) {
    return this.setValue(text, options);
  }

  /** @param {ActOptions} [options] */
  check(options) {
    return this.setValue(true, options);
  }

  /** @param {ActOptions} [options] */
  uncheck(options) {
    return this.setValue(false, options);
  }

  /** @param {string} option @param {ActOptions} [options] */
  selectOption(option, options) {
    return this.setValue(option, options);
  }

  /** @param {string} [text] Default: all of it.
   * @param {ActOptions & { prefix?: string, suffix?: string, select?: "text" | "start" | "end" }} [options] */
  async selectText(text, { select = "text", ...options } = {}) {
    const args = { ...this.#with(options), text, caret: select === "text" ? undefined : select, quiet: true };
    return /** @type {Selection} */ ((await this.#session.call("select", args)).selection);
  }

  /** @param {string} action One of `actions()`. @param {ActOptions} [options] */
  perform(action, options) {
    return this.#session.act("perform", { ...this.#with(options), action });
  }

  /** With keys, presses them in this element. Without, does its own press, or picks from the `menu` that it opens.
   * @param {string | string[] | (ActOptions & { menu?: string[] })} [keys] @param {ActOptions} [options] */
  press(keys, options) {
    if (typeof keys === "string" || Array.isArray(keys)) {
      return this.#session.act("key", { ...this.#with(options), keys: chord(keys) });
    }
    return keys?.menu ? this.click(keys) : this.perform("press", keys ?? options);
  }

  /** @param {string} text @param {ActOptions & { paste?: Paste }} [options] */
  type(text, options) {
    return this.#session.act("type", { ...this.#with(options), text });
  }

  /** @param {ActOptions & ClickOptions} [options] */
  click(options) {
    return this.#session.act("click", this.#with(options));
  }

  /** @param {ActOptions & ClickOptions} [options] */
  doubleClick(options) {
    return this.click({ ...options, count: 2 });
  }

  /** @param {ActOptions} [options] */
  hover(options) {
    return this.click({ ...options, count: 0 });
  }

  /** @param {ActOptions} [options] */
  focus(options) {
    return this.perform("focus", options);
  }

  /** Without a direction, scrolls it into view.
   * @param {Direction} [direction] @param {ActOptions & { pages?: number }} [options] */
  scroll(direction, options) {
    return this.#session.act("scroll", { ...this.#with(options), direction });
  }

  /** @param {Target} other @param {ActOptions & { modifiers?: string[] }} [options] */
  async dragTo(other, options) {
    const { target, ...rest } = this.#with(options);
    const elsewhere = other.#aim.window && other.#aim.window !== rest.window;
    const to = elsewhere ? (await other.#info()).ref : other.#aim.target;
    await this.#session.act("drag", { ...rest, from: target, to });
  }

  /** @param {string} selector What to look for inside it. @returns {Locator} */
  locator(selector) {
    return new Locator(this.#session, { ...this.#aim, target: `${this.#aim.target} > ${selector}` });
  }

  toJSON() {
    return Object.keys(this).length ? { ...this } : this.#aim.target;
  }
}

/** One element, with what was true of it when it was read. */
export class Element extends Target {
  /** @param {Session} session @param {ElementInfo} info */
  constructor(session, info) {
    super(session, { target: info.ref });
    this.ref = info.ref;
    this.role = info.role;
    this.nativeRole = info.native_role;
    this.title = info.name;
    this.description = info.description;
    this.enabled = !info.states.includes("disabled");
    this.focused = info.states.includes("focused");
    this.childCount = info.child_count;
  }

  /** @param {Session} session @param {{ elements?: ElementInfo[] }} outcome */
  static all(session, { elements = [] }) {
    return elements.map((info) => new Element(session, info));
  }
}

/** A ref that has not been read. Its helpers work at once; awaiting it gives the element. */
export class Ref extends Target {
  /** @template [Done=Element], [Failed=never]
   * @param {(element: Element) => Done | PromiseLike<Done>} [resolve]
   * @param {(error: any) => Failed | PromiseLike<Failed>} [reject] */
  // biome-ignore lint/suspicious/noThenProperty: a ref is both a handle and something to await.
  then(resolve, reject) {
    return this.element().then(resolve, reject);
  }
}

/** A selector. Each use looks for its element anew, and waits for it. */
export class Locator extends Target {
  /** @param {number} index Counted from 0. */
  nth(index) {
    const [session, aim] = this[AIM];
    return new Locator(session, { ...aim, target: `${aim.target} #${index + 1}` });
  }

  first() {
    return this.nth(0);
  }

  /** The elements that match now. */
  async all() {
    const [session, aim] = this[AIM];
    return Element.all(session, await session.call("find", { ...aim, limit: 10_000 }));
  }

  async count() {
    return (await this.all()).length;
  }

  async isVisible() {
    return (await this.count()) > 0;
  }

  /** @param {{ state?: "visible" | "hidden", timeout?: number }} [options] */
  async waitFor({ state = "visible", timeout } = {}) {
    const [session, aim] = this[AIM];
    if (state !== "visible" && state !== "hidden") {
      throw DeskhandError.because("INVALID_ARGUMENT", "`state` must be visible or hidden");
    }
    await session.call("wait", { ...aim, gone: state === "hidden", timeout: seconds(timeout) });
  }
}
