// Errors: one class for each of the engine's codes, and the finer names that cut across them.

/** @import { Code, Failure } from "./commands.js" */
import { CODES } from "./commands.js";

/** @type {Map<string, typeof DeskhandError>} */
const classes = new Map();

export class DeskhandError extends Error {
  /** @param {Failure} failure */
  constructor({ code, message, sent, retry }) {
    super(`${code}: ${message} (sent: ${sent}, retry: ${retry})`);
    this.name = new.target.name;
    this.code = code;
    /** What happened, and what to do next. */
    this.detail = message;
    /** Whether input reached the app. Unless it is `no`, look before you repeat the action. */
    this.sent = sent;
    this.retry = retry;
  }

  /** @param {Failure} failure @param {string} [tool] */
  static from(failure, tool) {
    const error = new (classes.get(failure.code) ?? DeskhandError)(failure);
    error.name = finerName(failure, tool) ?? error.name;
    return error;
  }

  /** @param {Code} code @param {string} message */
  static because(code, message) {
    return DeskhandError.from({ code, message, sent: "no", retry: code === "TIMEOUT" ? "reobserve" : "never" });
  }
}

/** @param {Failure} failure @param {string} [tool] */
function finerName({ code, message, sent }, tool = "run") {
  if (code === "INVALID_ARGUMENT" && tool !== "run") return message.includes("is not a key") ? "InvalidKey" : undefined;
  if (["USER_INTERVENED", "CONTROL_STOPPED"].includes(code) || ["run", "open"].includes(tool)) return undefined;
  const semantic = ["set", "select", "perform"].includes(tool);
  if (sent !== "no") return semantic ? "AxUnconfirmed" : "InputFailed";
  return semantic && ["NOT_ACTIONABLE", "UNSUPPORTED"].includes(code) ? "AxFailed" : undefined;
}

/** @param {string} name */
function named(name) {
  const kind = class extends DeskhandError {
    /** @param {unknown} error */
    static [Symbol.hasInstance](error) {
      return error instanceof DeskhandError && (error.name === name || error.constructor === kind);
    }
  };
  return Object.defineProperty(kind, "name", { value: name });
}

for (const [name, code] of Object.entries(CODES)) classes.set(code, named(name));

/** The classes by name, for `instanceof`: `errors.StaleRef`. */
export const errors =
  /** @type {Record<keyof typeof CODES | "InvalidKey" | "AxFailed" | "AxUnconfirmed" | "InputFailed", typeof DeskhandError>} */ (
    Object.fromEntries(
      [...classes.values(), ...["InvalidKey", "AxFailed", "AxUnconfirmed", "InputFailed"].map(named)].map((kind) => [
        kind.name,
        kind,
      ]),
    )
  );
