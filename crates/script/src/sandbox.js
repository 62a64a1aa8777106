// The inside of the sandbox: the globals that a script sees, its timers, and how it ended.

import { ComputerUseError } from "./agent.js";
import { Computer } from "./computer.js";
import { DeskhandError, errors } from "./errors.js";
import { expect } from "./expect.js";
import { assert, Session } from "./session.js";

/** Characters of a returned value or an image. */
const LARGEST = 8 << 20;
/** Names that are looked for among a script's top-level variables. */
const KEPT_NAMES = 5000;
const { parse, stringify } = JSON;
const { now } = Date;

/** The script that is running. */
let run;
let lastTimer = 0;

const lineIn = (stack) => Number(/\bscript:(\d+)/.exec(stack)?.[1]) || undefined;

/** An error that is made after an `await` has no caller in its stack, so each step and wait notes the line. */
function locate() {
  run.line = lineIn(new Error().stack) ?? run.line;
}

/** JSON for any value: collections as lists, bytes by their count, and cycles cut. */
function toJson(value) {
  const path = [];
  return stringify(value, function (_, item) {
    if (typeof item === "string") return item.toWellFormed();
    if (["bigint", "symbol"].includes(typeof item) || item instanceof Error || item instanceof RegExp) {
      return String(item);
    }
    if (item instanceof Promise) return "Promise (await it)";
    if (ArrayBuffer.isView(item)) return `${item.constructor.name}(${item.byteLength} bytes)`;
    if (typeof item !== "object" || item === null) return item;
    while (path.length && path.at(-1).shown !== this) path.pop();
    if (path.some((above) => above.item === item)) return "[circular]";
    path.push({ item, shown: item instanceof Map || item instanceof Set ? [...item] : item });
    return path.at(-1).shown;
  });
}

const toText = (value) => (typeof value === "object" && !(value instanceof Error) ? toJson(value) : String(value));
const log = (...values) => run.print(values.map(toText).join(" ").toWellFormed());

/** Takes bytes, base64, a data URL, a screenshot or an MCP image block. */
function emitImage(image) {
  const given = image?.data ?? image?.bytes ?? image;
  const data = given instanceof Uint8Array ? given.toBase64() : String(given).replace(/^data:.*?,/, "");
  const jpeg = data.startsWith("/9j/");
  if (!(jpeg || data.startsWith("iVBORw0KGgo")) || data.length > LARGEST) {
    throw new TypeError("emitImage takes a screenshot, or a PNG or JPEG of at most 6 MB as bytes or base64");
  }
  const header = new DataView(Uint8Array.fromBase64(data).buffer);
  run.show(data, jpeg, ...(jpeg ? [0, 0] : [header.getUint32(16), header.getUint32(20)]));
}

const session = new Session({
  platform: globalThis.__platform,
  send(request, milliseconds) {
    if (run.failure) throw run.failure.reason;
    locate();
    return parse(run.step(stringify({ ...request, milliseconds, line: run.line })));
  },
  limits: () => run.limits,
  async within(limits, work) {
    const outer = run.limits;
    run.limits = limits;
    try {
      return await work();
    } finally {
      run.limits = outer;
    }
  },
  evaluate: (code, args) => new (async () => {}).constructor("args", code)(args),
  write: log,
  show: emitImage,
  decode: (data) => Uint8Array.fromBase64(data),
  save: () => null,
  close: () => session.call("control", { action: "release" }),
});

const computer = new Computer(session);
const globals = {
  ...errors,
  errors,
  DeskhandError,
  computer,
  desktop: computer,
  agent: computer.agent,
  ComputerUseError,
  expect,
  assert,
  wait(until, options) {
    locate();
    return session.wait(until, options);
  },
  emitImage,
  nodeRepl: { write: log, emitImage },
  console: { log, info: log, warn: log, error: log, debug: log },
  setTimeout(callback, delay, ...args) {
    run.timers.set(++lastTimer, { due: now() + (Number(delay) || 0), fire: () => callback(...args) });
    return lastTimer;
  },
  clearTimeout: (timer) => void run.timers.delete(timer),
};
const builtIn = new Set([...Object.getOwnPropertyNames(globalThis), ...Object.keys(globals), "arguments"]);

function fail(reason) {
  run.failure ??= { reason };
}

/** As a block, the code has the value of its last statement; only as a function may it `return`. */
function evaluate(code, compile) {
  const body = `{__sandbox.scope((__name) => eval(__name)); ${code.replace(/^\uFEFF?#!/, "//")}\n}`;
  try {
    return compile(body);
  } catch {
    return compile(`({ value: await (async () => ${body})() }).value`);
  }
}

/** Copies top-level variables to the global object, where the next script can use them or declare them anew. */
function keepVariables() {
  const names = new Set(run.code.match(/(?<![.\w$])[A-Za-z_$][\w$]*(?=\s*(?:[=,;({}\]]|extends\b|$))/gm));
  for (const name of [...names].filter((name) => !builtIn.has(name)).slice(0, KEPT_NAMES)) {
    try {
      globalThis[name] = run.read(name);
    } catch {
      // It is not a top-level variable.
    }
  }
}

function describe(reason) {
  const line = lineIn(reason?.stack) ?? run.line;
  const at = line && Math.min(line, run.code.trimEnd().split("\n").length);
  if (reason instanceof ComputerUseError && reason.cause instanceof DeskhandError) {
    return { ...reason.cause, message: reason.message.toWellFormed(), line: at };
  }
  if (reason instanceof DeskhandError) return { ...reason, message: reason.detail.toWellFormed(), line: at };
  const outside = /\b(require|import|fetch|process|could not load module)\b/.test(reason?.message);
  const hint =
    outside || (!run.read && /^\s*import\b/m.test(run.code)) ? "; scripts have no files, network or imports" : "";
  const message = `${toText(reason)}${hint}`.toWellFormed();
  return { code: "SCRIPT_ERROR", message, sent: "no", retry: "never", line: at };
}

function report() {
  const [unhandled] = run.unhandled.values();
  const failure = run.failure ?? unhandled;
  if (failure) return stringify({ Err: describe(failure.reason) });
  if (!run.result) throw new Error("the script awaits a promise that nothing will resolve");
  const { value } = run.result;
  const json = toJson(value) ?? "null";
  if (json.length > LARGEST) throw new RangeError("the returned value is over 8 MB; return a part of it");
  const text =
    value === undefined || value === session.displayed ? null : typeof value === "string" ? json : stringify(json);
  return `{"Ok":{"value":${json},"text":${text}}}`;
}

Error.stackTraceLimit = 30;
Object.defineProperty(globalThis, "__sandbox", {
  value: Object.freeze({
    start(code, step, print, show, compile) {
      run = { code, step, print, show, limits: {}, timers: new Map(), unhandled: new Map() };
      session.reopen();
      Object.assign(globalThis, globals);
      (async () => {
        const { value } = await evaluate(code, compile);
        run.result = { value: await value };
      })().catch(fail);
    },

    scope(read) {
      run.read ??= read;
    },

    rejected(promise, reason, handled) {
      if (handled) run.unhandled.delete(promise);
      else run.unhandled.set(promise, { reason });
    },

    /** Fires the first timer that is due, and gives the milliseconds to sleep: none when the script is over. */
    tick() {
      if (run.failure || !run.timers.size) return undefined;
      const [id, { due, fire }] = [...run.timers].reduce((first, next) => (next[1].due < first[1].due ? next : first));
      if (due > now()) return Math.ceil(Math.min(due - now(), 1000));
      run.timers.delete(id);
      try {
        fire();
      } catch (reason) {
        fail(reason);
      }
      return 0;
    },

    /** `stack` is that of an error which no script can catch. */
    finish(stack, halted) {
      if (stack !== undefined || halted) fail(Object.assign(new Error("the script was interrupted"), { stack }));
      if (run.read && !halted) keepVariables();
      try {
        return report();
      } catch (reason) {
        return stringify({ Err: { ...describe(reason), line: lineIn(reason?.stack) } });
      }
    },
  }),
});
