// The Node package.

/** @import { Options } from "./connection.js" */
import { Computer } from "./computer.js";
import { Connection } from "./connection.js";
import { nodeSession } from "./node-session.js";

export { App, ComputerUseError } from "./agent.js";
export { findBinary } from "./connection.js";
export { Element, Locator } from "./elements.js";
export { DeskhandError, errors } from "./errors.js";
export { expect } from "./expect.js";
export { ComputerUseOutcomeUnknownError, SubprocessComputerUseHost } from "./host.js";
export { Display, Screenshot, Window } from "./surfaces.js";
export { Computer };

/** @typedef {import("./host.js").HostOptions} SubprocessComputerUseHostOptions */

/** A session of its own. The binary starts with the first call. @param {Options} [options] */
export const connect = (options = {}) => new Computer(nodeSession(new Connection(options)));

export const computer = connect();
export const { agent } = computer;

/** For code that expects the global `agent`. @param {{ globals?: object }} [options] */
export async function setupComputerUseRuntime({ globals = globalThis } = {}) {
  Object.assign(globals, { agent });
}
