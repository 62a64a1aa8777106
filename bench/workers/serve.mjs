// Answers the benchmark's steps, one JSON line each, with the time that they took in this process.

import { createInterface } from "node:readline";

export const CANNOT = Symbol("cannot");

/** @param {(step: any) => Promise<string | Uint8Array | typeof CANNOT | undefined>} perform Gives a text or a PNG. */
export async function serve(perform) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) continue;
    try {
      const began = performance.now();
      const shown = method === "step" ? await perform(params) : undefined;
      const ms = performance.now() - began;
      const content = shown instanceof Uint8Array ? { png: Buffer.from(shown).toString("base64") } : { text: shown };
      console.log(JSON.stringify({ id, result: shown === CANNOT ? {} : { ms, ...content } }));
    } catch (error) {
      console.log(JSON.stringify({ id, error: String(error) }));
    }
  }
}
