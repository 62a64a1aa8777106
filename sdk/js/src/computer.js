// The `computer` object: the desktop as a whole, and the way to every handle.

/** @import { AppInfo, Commands, Outcome, Status, WindowInfo } from "./commands.js" */
/** @import { Session } from "./session.js" */
import { ComputerUse, documentation } from "./agent.js";
import { TOOLS } from "./commands.js";
import { Element, Ref } from "./elements.js";
import { DeskhandError } from "./errors.js";
import { expect } from "./expect.js";
import { assert, seconds } from "./session.js";
import { Display, Surface, Window } from "./surfaces.js";

/**
 * @typedef {{ app?: string, title?: string }} WindowFilter
 * @typedef {{ desktop: Computer, wait: Session["wait"], assert: (condition: unknown, message?: string) => void,
 *   expect: typeof expect }} RunScope
 */

const LISTED_WINDOWS = 48;
const LONGEST_WINDOW_WAIT = 10_000;
const LONGEST_RUN = 86_400;

/** @param {AppInfo} app */
const application = (app) => ({ ...app, running: app.pids.length > 0 });

/** Its own pointer and keyboard helpers use the user's real ones. Those of a window work in the background. */
export class Computer extends Surface {
  #session;

  /** @param {Session} session */
  constructor(session) {
    super(session, { display: "active" });
    this.#session = session;

    /** Every command of the engine, with its own arguments and its whole outcome. */
    this.tools = /** @type {{ [Tool in keyof Commands]: (args?: Commands[Tool]) => Promise<Outcome> }} */ (
      Object.fromEntries(TOOLS.map((tool) => [tool, (args = {}) => session.send(tool, args)]))
    );

    /** The same desktop, by app and element index. */
    this.agent = { computerUse: new ComputerUse(session), documentation };

    this.apps = {
      /** @param {{ query?: string, runningOnly?: boolean }} [options] */
      async list({ runningOnly, ...options } = {}) {
        const { apps = [] } = await session.call("list", { ...options, what: "apps" });
        return apps.map(application).filter((app) => app.running || !runningOnly);
      },
      /** @param {string} what An app's name, id or path, or a file, a folder or a URL.
       * @param {{ app?: string, activate?: boolean, reveal?: boolean }} [options] */
      async open(what, options = {}) {
        const named = options.app || options.reveal ? { path: what } : { app: what };
        const { apps = [], window } = await session.call("open", { ...options, ...named });
        return { ...apps.map(application)[0], window: window ? new Window(session, window) : null };
      },
    };

    this.clipboard = {
      read: async () => String((await session.call("clipboard", {})).value ?? ""),
      /** @param {string} text */
      async write(text) {
        if (text == null) throw DeskhandError.because("INVALID_ARGUMENT", "clipboard.write needs a text");
        await session.call("clipboard", text === "" ? { clear: true } : { text });
      },
    };

    this.control = {
      /** Asks the person for real input. @param {{ reason?: string }} [options] */
      acquire: async (options) => {
        const { acquired, answer } = await this.#status({ ...options, action: "acquire" });
        return acquired ? { active: true } : { active: false, reason: answer };
      },
      release: async () => void (await this.#status({ action: "release" })),
      state: async () => ({ active: (await this.#status()).acquired }),
    };
  }

  /** @param {Commands["control"]} [args] */
  async #status(args = {}) {
    return /** @type {Status} */ ((await this.#session.call("control", args)).status);
  }

  async capabilities() {
    const { desktop, checks, locked, read_only, takeover } = await this.#status();
    const can = desktop.capabilities;
    return {
      platform: desktop.platform,
      private: desktop.private,
      ax: can.accessibility,
      capture: can.capture,
      input: can.real_input,
      backgroundInput: can.background_input,
      applications: true,
      menus: can.accessibility,
      heldInput: can.real_input,
      spaces: can.workspaces,
      globalEscape: can.escape,
      screenLocked: locked,
      readOnly: read_only,
      takeover,
      permissions: checks,
    };
  }

  async displays() {
    const { displays = [] } = await this.#session.call("list", { what: "displays" });
    return displays.map(({ bounds, ...display }) => ({ ...display, ...bounds }));
  }

  /** @param {string} [id] An id, `active` or `all`. */
  async display(id = "active") {
    if (id === "active" || id === "all") return new Display(this.#session, id);
    const { displays = [] } = await this.#session.call("list", { what: "displays" });
    const info = displays.find((display) => display.id === id);
    if (info) return new Display(this.#session, id, info);
    const known = displays.map((display) => display.id).join(", ");
    throw DeskhandError.because("NOT_FOUND", `there is no display ${id}; use active, all or one of ${known}`);
  }

  /** Plain records, front to back. `window(id)` gives a handle. @param {WindowFilter} [filter] */
  async windows(filter) {
    const { windows = [] } = await this.#session.call("list", { ...filter });
    return windows
      .slice(0, LISTED_WINDOWS)
      .map(({ id, app, title, pid, bounds, focused }) => ({ id, app, title, pid, ...bounds, focused }));
  }

  /** The one window that matches.
   * @param {string | (WindowFilter & { id?: string, wait?: number })} which `wait`: milliseconds to keep looking. */
  async window(which) {
    const { wait = 0, ...filter } = typeof which === "object" ? { ...which } : { id: which };
    const timeout = seconds(Math.min(wait, LONGEST_WINDOW_WAIT));
    const { window } = await this.#session.call("list", { ...filter, one: true, timeout });
    return new Window(this.#session, /** @type {WindowInfo} */ (window));
  }

  async focusedWindow() {
    const focused = (await this.#session.call("list", {})).windows?.find((window) => window.focused);
    return focused ? new Window(this.#session, focused) : null;
  }

  /** @param {Commands["inspect"]} args */
  async #inspect(args) {
    try {
      const { target } = await this.#session.call("inspect", args);
      return target ? new Element(this.#session, target) : null;
    } catch (error) {
      if (error instanceof DeskhandError && error.code === "NOT_FOUND") return null;
      throw error;
    }
  }

  /** @param {number} x @param {number} y In desktop coordinates, as `bounds` are. */
  elementAt(x, y) {
    return this.#inspect({ point: [Math.round(x), Math.round(y)] });
  }

  focusedElement() {
    return this.#inspect({});
  }

  /** @param {string} ref */
  ref(ref) {
    return new Ref(this.#session, { target: ref });
  }

  /**
   * Runs several steps under one `read_only` and one `timeout` in seconds. A string always runs in the sandbox.
   * @template [Result=unknown]
   * @param {string | ((scope: RunScope, ...args: any[]) => Result)} work
   * @param {{ args?: unknown[], read_only?: boolean, timeout?: number }} [options]
   * @returns {Promise<Awaited<Result>>}
   */
  async run(work, { args = [], read_only, timeout, ...unknown } = {}) {
    const session = this.#session;
    if (Object.keys(unknown).length || !(timeout === undefined || (timeout > 0 && timeout <= LONGEST_RUN))) {
      throw DeskhandError.because(
        "INVALID_ARGUMENT",
        `run takes args, read_only and a timeout of up to ${LONGEST_RUN} s`,
      );
    }
    const outer = session.host.limits();
    const deadline = timeout ? Math.min(Date.now() + timeout * 1000, outer.deadline ?? Infinity) : outer.deadline;
    const scope = { desktop: this, wait: session.wait.bind(session), assert, expect };
    return session.host.within({ readOnly: outer.readOnly || read_only, deadline }, () =>
      typeof work === "function" ? work(scope, ...args) : /** @type {Result} */ (session.host.evaluate(work, args)),
    );
  }

  /** Ends the session. Later calls fail. */
  close() {
    return this.#session.close();
  }
}
