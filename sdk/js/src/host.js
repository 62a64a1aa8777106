// A host for agent frameworks that drive a desktop with one union of actions. Its points are physical pixels.

/** @import { Commands, Direction, ElementInfo, Picture, Rect, Status } from "./commands.js" */
/** @import { Options } from "./connection.js" */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { Connection } from "./connection.js";
import { DeskhandError } from "./errors.js";
import { nodeSession } from "./node-session.js";
import { notches } from "./surfaces.js";

/**
 * @typedef {Options & { platform?: string, windows?: object }} HostOptions
 *   `platform` and `windows` choose among another product's backends, and have no effect.
 * @typedef {{ x: number, y: number }} Point
 * @typedef {"left" | "right" | "middle"} MouseButton
 * @typedef {{ type: "mouse_move", to: Point } | { type: "mouse_click", at: Point, button?: MouseButton }
 *   | { type: "mouse_drag", from: Point, to: Point, button?: MouseButton }
 *   | { type: "scroll", at: Point, direction: Direction, amount: number }
 *   | { type: "type_text", text: string } | { type: "key", keys: string }} InputAction
 * @typedef {{ type: "screenshot" } | { type: "cursor_position" } | InputAction} Action
 * @typedef {"invoke" | "focus" | "set_value" | "toggle" | "select" | "expand" | "collapse" | "scroll_into_view"} UiAction
 * @typedef {{ ref: string, role: string, name: string, value?: string, bounds?: Rect, states: string[],
 *   actions: UiAction[], children: UiElement[] }} UiElement
 */

const UNSCALED = 16384;
const BUTTONS = /** @type {MouseButton[]} */ (["left", "right", "middle"]);
const INPUTS = ["mouse_move", "mouse_click", "mouse_drag", "scroll", "type_text", "key"];
const WHEEL = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
const SERVERS = { x11: "x11", wayland: "wayland", windows: "win32", macos: "darwin" };

/** Input was, or may have been, delivered. Look before you repeat it. */
export class ComputerUseOutcomeUnknownError extends Error {
  name = "ComputerUseOutcomeUnknownError";
  code = /** @type {const} */ ("computer_use_outcome_unknown");
  outcome = /** @type {const} */ ("unknown");
  retrySafety = /** @type {const} */ ("unsafe");

  /** @param {string} action @param {DeskhandError} cause @param {number} exitCode */
  constructor(action, cause, exitCode = -1) {
    super(cause.message, { cause });
    this.action = action;
    this.timedOut = ["TIMEOUT", "APP_NOT_RESPONDING"].includes(cause.code);
    this.exitCode = exitCode;
  }
}

/** @param {string} message */
const invalid = (message) => DeskhandError.because("INVALID_ARGUMENT", message);

/** @param {Point} given @returns {[number, number]} */
function point(given) {
  if (Number.isFinite(given?.x) && Number.isFinite(given.y)) return [given.x, given.y];
  throw invalid("a point is {x, y}");
}

/** @param {InputAction} action @param {string | undefined} frame @returns {[keyof Commands, object]} */
function command(action, frame) {
  /** @param {Point} given */
  const at = (given) => ({ frame, x: point(given)[0], y: given.y });
  switch (action.type) {
    case "mouse_move":
      return ["click", { ...at(action.to), count: 0 }];
    case "mouse_click":
      return ["click", { ...at(action.at), button: action.button }];
    case "mouse_drag":
      return ["drag", { frame, path: [point(action.from), point(action.to)], button: action.button }];
    case "scroll": {
      const way = WHEEL[action.direction];
      if (!way || !(action.amount > 0)) throw invalid("scroll needs a direction and an amount above 0");
      return ["scroll", { ...at(action.at), notches: way.map((sign) => sign * notches(action.amount)) }];
    }
    case "type_text":
      return ["type", { text: action.text }];
    case "key":
      return ["key", { keys: action.keys }];
    default:
      throw invalid(`an action's type is screenshot, cursor_position or one of ${INPUTS.join(", ")}`);
  }
}

/** @param {Status} [status] */
function capabilitiesOf(status) {
  const can = status?.desktop.capabilities;
  const [input, capture] = [Boolean(can?.real_input && !status?.read_only), Boolean(can?.capture)];
  const real = input && (status?.takeover !== "never" || Boolean(status.desktop.private));
  const cursorPosition = capture && Boolean(can?.pointer_position);
  const mouse = real && capture;
  return {
    displayServer: status ? SERVERS[status.desktop.platform] : "unknown",
    screenshot: capture,
    mouse,
    keyboard: real,
    cursorPosition,
    clipboard: Boolean(can?.clipboard),
    supportedActions: [
      ...(capture ? ["screenshot"] : []),
      ...(cursorPosition ? ["cursor_position"] : []),
      ...INPUTS.filter((type) => (isKeyboard({ type }) ? real : mouse)),
    ],
    mouseClickButtons: mouse ? BUTTONS : [],
    mouseDragButtons: mouse ? BUTTONS : [],
    windows: Boolean(can?.window_actions),
    windowCapture: capture,
    windowScroll: capture && input,
    uiTree: Boolean(can?.accessibility),
    /** @type {string | undefined} */
    unavailableReason: undefined,
  };
}

/** @param {{ type: string }} action */
const isKeyboard = ({ type }) => type === "type_text" || type === "key";

/** @param {ElementInfo} element @returns {UiAction[]} */
function uiActions({ actions, states }) {
  /** @param {string[]} names */
  const is = (...names) => names.some((name) => states.includes(name));
  const offered = {
    invoke: actions.includes("press"),
    focus: is("focusable"),
    set_value: is("editable", "numeric"),
    toggle: is("checkable", "checked"),
    select: is("selectable", "selected"),
    expand: actions.includes("expand"),
    collapse: actions.includes("collapse"),
    scroll_into_view: is("offscreen"),
  };
  return /** @type {UiAction[]} */ (Object.keys(offered)).filter((action) => offered[action]);
}

/** @param {UiAction} action @param {string} [value] @returns {[keyof Commands, object]} */
function uiCommand(action, value) {
  if (action === "set_value") return ["set", { value }];
  if (action === "scroll_into_view") return ["scroll", {}];
  if (action === "select") return ["click", {}];
  return ["perform", { action: action === "invoke" || action === "toggle" ? "press" : action }];
}

/** @param {Picture} picture */
const png = ({ data, width, height }) => ({ data: Buffer.from(data, "base64"), mimeType: "image/png", width, height });

export class SubprocessComputerUseHost {
  id = "deskhand";
  backend = "deskhand";
  /** @type {string | undefined} There is no second backend to fall back to. */
  fallbackReason;
  /** All false until `initialize()`. */
  capabilities = capabilitiesOf();

  #connection;
  #session;
  /** @type {{ display: string, frame: string } | undefined} What the points of `execute` refer to. */
  #screen;
  /** @type {{ captureId: string, window: string, frame: string, bounds?: Rect } | undefined} */
  #capture;
  /** @type {Map<string, string>} From the refs of the latest snapshot to the engine's. */
  #refs = new Map();

  /** @param {HostOptions} [options] */
  constructor({ platform: _platform, windows: _windows, ...options } = {}) {
    this.#connection = new Connection(options);
    this.#session = nodeSession(this.#connection);
  }

  /** Where no desktop answers, every capability is false and `unavailableReason` says why. */
  async initialize() {
    try {
      this.capabilities = capabilitiesOf((await this.#session.call("control", {})).status);
    } catch (error) {
      if (!(error instanceof DeskhandError && error.code === "NO_DESKTOP")) throw error;
      this.capabilities = { ...capabilitiesOf(), unavailableReason: error.detail };
    }
  }

  dispose() {
    return this.#session.close();
  }

  async #screenshot() {
    const { displays = [] } = await this.#session.call("list", { what: "displays" });
    const { id, bounds, scale, primary } = displays.find((display) => display.primary) ?? displays[0];
    const { image } = await this.#session.call("screenshot", { display: id, max_size: UNSCALED });
    const picture = /** @type {Picture} */ (image);
    const { width, height, frame } = picture;
    this.#screen = { display: id, frame };
    return { ...png(picture), display: { ...bounds, id, width, height, scaleFactor: scale, primary } };
  }

  async getDisplayGeometry() {
    const { width, height, scaleFactor } = (await this.#screenshot()).display;
    return { width, height, scaleFactor };
  }

  /** @param {string} action @param {keyof Commands} tool @param {object} args */
  async #send(action, tool, args) {
    try {
      await this.#session.act(tool, args);
      return { type: /** @type {const} */ ("ok") };
    } catch (error) {
      if (!(error instanceof DeskhandError) || error.sent === "no") throw error;
      throw new ComputerUseOutcomeUnknownError(action, error, this.#connection.exitCode);
    }
  }

  /** Acts on the primary display, with the real pointer and keyboard. @param {Action} action */
  async execute(action) {
    if (action.type === "screenshot") return { type: action.type, result: await this.#screenshot() };
    if (!this.#screen && !isKeyboard(action)) await this.#screenshot();
    const { display, frame } = this.#screen ?? {};
    if (action.type === "cursor_position") {
      return { type: action.type, point: (await this.#session.call("pointer", { display })).point };
    }
    const [tool, args] = command(action, frame);
    return this.#send(action.type, tool, { ...args, display: isKeyboard(action) ? "active" : display });
  }

  /** Front to back. */
  async listWindows() {
    return (await this.#session.call("list", {})).windows ?? [];
  }

  /** Says which window has the focus afterwards. @param {string} id */
  async focusWindow(id) {
    await this.#session.call("perform", { window: id, action: "raise" }).catch((error) => {
      if (error.sent === "no") throw error;
    });
    const focusedId = (await this.listWindows()).find((window) => window.focused)?.id ?? null;
    return { ok: focusedId === id, focusedId };
  }

  /** Its `captureId` holds until the next capture, or until the window moves. @param {string} id */
  async captureWindow(id) {
    this.#capture = undefined;
    const { image, window } = await this.#session.call("screenshot", { window: id, max_size: UNSCALED });
    const picture = /** @type {Picture} */ (image);
    const captureId = randomUUID();
    this.#capture = { captureId, window: window?.id ?? id, frame: picture.frame, bounds: window?.bounds };
    return { ...png(picture), captureId, window };
  }

  /** Points are pixels of that capture. Text and keys stay in the background unless `delivery_mode` is `foreground`.
   * @param {string} captureId @param {InputAction & { delivery_mode?: "background" | "foreground" }} action */
  async executeWindow(captureId, action) {
    const capture = this.#capture;
    const now = (await this.listWindows()).find((window) => window.id === capture?.window);
    if (!capture || capture.captureId !== captureId || !now || !isDeepStrictEqual(now.bounds, capture.bounds)) {
      const message = "this capture has expired, or its window has moved or closed; capture the window again";
      throw DeskhandError.from({ code: "STALE_FRAME", message, sent: "no", retry: "reobserve" });
    }
    const [tool, args] = command(action, capture.frame);
    const mode = action.delivery_mode ?? (isKeyboard(action) ? "background" : undefined);
    const delivery = mode === "foreground" ? { takeover: true } : { route: mode };
    return this.#send(action.type, tool, { ...args, ...delivery, window: capture.window });
  }

  /** Its refs hold until the next snapshot. @param {string} [windowId] Default: the focused window. */
  async uiSnapshot(windowId) {
    const args = { window: windowId, elements: true };
    const { elements = [], window, truncated = false } = await this.#session.call("observe", args);
    const snapshot = randomUUID().slice(0, 8);
    this.#refs = new Map(elements.map(({ ref }) => [`${ref}-${snapshot}`, ref]));
    /** @type {UiElement[]} The latest element at each depth. */
    const path = [];
    for (const element of elements) {
      const { ref, role, name, value, bounds, states, depth } = element;
      const known = { ref: `${ref}-${snapshot}`, role, name, value: value ?? undefined, bounds: bounds ?? undefined };
      path[depth] = { ...known, states, actions: uiActions(element), children: [] };
      path[depth - 1]?.children.push(path[depth]);
    }
    return { windowId: window?.id, root: path[0], truncated };
  }

  /** @param {string} ref @param {UiAction} action @param {string} [value] For `set_value`.
   * @returns {Promise<{ ok: boolean, detail?: string }>} */
  async uiAct(ref, action, value) {
    const target = this.#refs.get(ref);
    if (!target) return { ok: false, detail: "this ref is not from the latest snapshot; take another" };
    try {
      const [tool, args] = uiCommand(action, value);
      await this.#send(action, tool, { ...args, target });
      return { ok: true };
    } catch (error) {
      if (error instanceof DeskhandError) return { ok: false, detail: error.message };
      throw error;
    }
  }
}
