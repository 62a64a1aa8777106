// Handles of what has pixels: windows and displays.

/** @import { Aim, Button, Commands, DisplayInfo, Format, Paste, Picture, Rect, WindowInfo } from "./commands.js" */
/** @import { ClickOptions } from "./elements.js" */
/** @import { Session } from "./session.js" */
import { AIM, chord, Element, Locator, Ref } from "./elements.js";
import { DeskhandError } from "./errors.js";

/**
 * @typedef {{ takeover?: boolean }} InputOptions
 * @typedef {{ silent?: boolean, maxSize?: number, marks?: boolean, format?: Format }} ScreenshotOptions
 * @typedef {{ all?: boolean, maxDepth?: number }} TreeOptions
 */

const PIXELS_PER_NOTCH = 100;

/** @param {number} pixels */
export const notches = (pixels) => Math.sign(pixels) * Math.max(1, Math.round(Math.abs(pixels) / PIXELS_PER_NOTCH));

/** @param {(string | string[] | undefined)[]} lists */
const held = (...lists) => lists.flatMap((keys) => keys ?? []);

/** @param {number | undefined} duration */
function holdFor(duration) {
  if (duration !== undefined && duration >= 0 && duration <= 100) return duration;
  throw DeskhandError.because("INVALID_ARGUMENT", "`duration` must be from 0 to 100 seconds");
}

export class Screenshot {
  #host;
  #picture;
  /** @type {string | null | undefined} */
  #path;

  /** @param {Session} session @param {Picture} picture */
  constructor(session, picture) {
    this.#host = session.host;
    this.#picture = picture;
    this.width = picture.width;
    this.height = picture.height;
    this.frame = picture.frame;
    /** What it shows, in desktop coordinates. */
    this.area = picture.area;
  }

  /** Base64. */
  get data() {
    return this.#picture.data;
  }

  get bytes() {
    return this.#host.decode(this.data);
  }

  /** A file that holds the image until the session ends. The sandbox has no files, so there it is null. */
  get path() {
    this.#path ??= this.#host.save(this.#picture);
    return this.#path;
  }
}

/** Every `x` and `y` is a pixel of the latest full screenshot of the same window or display. */
export class Surface {
  #session;
  #aim;

  /** @param {Session} session @param {{ window?: string, display?: string }} aim */
  constructor(session, aim) {
    this.#session = session;
    this.#aim = aim;
  }

  /** The `active` display may change between a screenshot and a click, so pixels name their frame. */
  #pixels() {
    return { ...this.#aim, frame: this.#session.frames.get(this.#aim.display ?? "") };
  }

  /** Without a point, input to a display would land wherever the pointer is.
   * @param {number} x @param {number} y */
  #at(x, y) {
    if (Number.isFinite(x) && Number.isFinite(y)) return { ...this.#pixels(), x, y };
    throw DeskhandError.because("INVALID_ARGUMENT", "`x` and `y` must be numbers");
  }

  /** @param {ScreenshotOptions} options @param {Commands["screenshot"]} [zoom] */
  async #capture({ silent, maxSize, ...options }, zoom) {
    const outcome = await this.#session.call("screenshot", { ...options, ...this.#aim, max_size: maxSize, ...zoom });
    const shot = new Screenshot(this.#session, /** @type {Picture} */ (outcome.image));
    if (this.#aim.display && !zoom) this.#session.frames.set(this.#aim.display, shot.frame);
    return silent ? shot : this.#session.display(shot, { image: shot });
  }

  /** @param {ScreenshotOptions} [options] */
  screenshot(options = {}) {
    return this.#capture(options);
  }

  /** A closer look at a part of the latest screenshot, which `x` and `y` still refer to.
   * @param {Rect} region @param {ScreenshotOptions} [options] */
  zoom({ x, y, width, height }, options = {}) {
    return this.#capture(options, { region: [x, y, width, height] });
  }

  /** @param {number} x @param {number} y @param {ClickOptions} [options] */
  async click(x, y, options) {
    await this.#session.act("click", { ...options, ...this.#at(x, y) });
  }

  /** @param {number} x @param {number} y @param {ClickOptions} [options] */
  doubleClick(x, y, options) {
    return this.click(x, y, { ...options, count: 2 });
  }

  /** @param {number} x @param {number} y @param {InputOptions} [options] */
  move(x, y, options) {
    return this.click(x, y, { ...options, count: 0 });
  }

  /** Gives the selection, where the drag selected text.
   * @param {[number, number][]} path
   * @param {InputOptions & { button?: Button, modifiers?: string[], keys?: string[] }} [options] */
  async drag(path, { keys, modifiers, ...options } = {}) {
    const args = { ...this.#pixels(), ...options, path, modifiers: held(modifiers, keys), quiet: true };
    return (await this.#session.call("drag", args)).selection;
  }

  /** `dx` and `dy` are pixels to the right and down; 100 make one notch of the wheel.
   * @param {number} x @param {number} y @param {InputOptions & { dx?: number, dy?: number }} [options] */
  async scroll(x, y, { dx = 0, dy = 0, ...options } = {}) {
    await this.#session.act("scroll", { ...options, ...this.#at(x, y), notches: [notches(dx), notches(dy)] });
  }

  /** @param {string} text @param {InputOptions & { paste?: Paste }} [options] */
  type(text, options) {
    return this.#session.act("type", { ...this.#aim, ...options, text });
  }

  /** @param {string | string[]} keys @param {InputOptions & { repeat?: number }} [options] */
  press(keys, options) {
    return this.#session.act("key", { ...this.#aim, ...options, keys: chord(keys) });
  }

  /** @param {string | string[]} keys @param {InputOptions & { duration?: number }} options In seconds. */
  async holdKeys(keys, { duration, ...options } = {}) {
    await this.#session.act("key", { ...this.#aim, ...options, keys: chord(keys), hold: holdFor(duration) });
  }

  /** @param {number} x @param {number} y
   * @param {InputOptions & { duration?: number, button?: Button, keys?: string[] }} options In seconds. */
  async holdMouse(x, y, { duration, keys, ...options } = {}) {
    const args = { ...options, ...this.#at(x, y), modifiers: held(keys), hold: holdFor(duration) };
    await this.#session.act("click", args);
  }
}

export class Display extends Surface {
  /** @param {Session} session @param {string} id @param {DisplayInfo} [info] */
  constructor(session, id, info) {
    super(session, { display: id });
    this.id = id;
    this.bounds = info?.bounds;
  }
}

export class Window extends Surface {
  #session;

  /** @param {Session} session @param {WindowInfo} info */
  constructor(session, { id, app, title, pid, bounds, focused }) {
    super(session, { window: id });
    this.#session = session;
    this.id = id;
    this.app = app;
    this.title = title;
    this.pid = pid;
    this.bounds = bounds;
    this.focused = focused;
  }

  /** @returns {[Session, Aim]} */
  get [AIM]() {
    return [this.#session, { window: this.id }];
  }

  get menu() {
    const [session, aim] = this[AIM];
    return {
      /** @param {string | string[]} [path] */
      async items(path) {
        const { elements = [] } = await session.call("menu", {
          ...aim,
          path: /** @type {string[]} */ (path),
          list: true,
        });
        return elements.map(({ name, role, states }) => ({
          title: name,
          enabled: !states.includes("disabled"),
          checked: states.includes("checked"),
          hasSubmenu: role === "menu",
        }));
      },
      /** @param {string | string[]} path @param {InputOptions} [options] */
      select: (path, options) =>
        session.act("menu", { ...aim, ...options, path: /** @type {string[]} */ (path), list: false }),
    };
  }

  /** The tree as text, one element a line. @param {TreeOptions & { query?: string }} [options] */
  async ax({ maxDepth, ...options } = {}) {
    return (await this.#session.call("observe", { ...options, window: this.id, depth: maxDepth })).text;
  }

  /** A screenshot and the tree together. @param {TreeOptions & { silent?: boolean }} [options] */
  async observe({ silent, maxDepth, ...options } = {}) {
    const args = { ...options, window: this.id, depth: maxDepth, screenshot: true };
    const { text, image, truncated = false } = await this.#session.call("observe", args);
    const shot = new Screenshot(this.#session, /** @type {Picture} */ (image));
    const seen = Object.assign(shot, { ax: text, nodeCount: text.match(/^ *- /gm)?.length ?? 0, truncated });
    return silent ? seen : this.#session.display(seen, { text, image });
  }

  /** @param {{ role?: string, title?: string, value?: string, limit?: number, all?: boolean }} [query] */
  async find({ title, ...query } = {}) {
    return Element.all(this.#session, await this.#session.call("find", { ...query, window: this.id, name: title }));
  }

  /** @param {string} ref */
  ref(ref) {
    return new Ref(this.#session, { target: ref });
  }

  /** @param {string} selector In the tree's syntax: `button "Save"`, `row "Item 7" > checkbox`. */
  locator(selector) {
    return new Locator(this.#session, { window: this.id, target: selector });
  }

  /** @param {string} action @param {[number, number, number, number]} [bounds] */
  #perform(action, bounds) {
    return this.#session.act("perform", { window: this.id, action, bounds });
  }

  /** Takes the user's focus. Input does not need it. */
  raise() {
    return this.#perform("raise");
  }

  bringToCurrentSpace() {
    return this.#perform("bring");
  }

  minimize() {
    return this.#perform("minimize");
  }

  maximize() {
    return this.#perform("maximize");
  }

  restore() {
    return this.#perform("restore");
  }

  /** @param {Rect} bounds In desktop coordinates. */
  place({ x, y, width, height }) {
    return this.#perform("place", [x, y, width, height]);
  }

  close() {
    return this.#perform("close");
  }
}
