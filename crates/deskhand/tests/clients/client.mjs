// Presses the witness's button through the official TypeScript SDK. Usage: PACKAGES ERA (URL TOKEN | PROGRAM).
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import process from "node:process";
import { URL } from "node:url";

// The one thing that the SDK lacks in Node 18, which Debian 12 and Ubuntu 24.04 have.
Array.prototype.toReversed ??= function () {
  return [...this].reverse();
};

const [packages, era, server, token] = process.argv.slice(2);
const load = createRequire(`${packages}/`);
const { Client, StreamableHTTPClientTransport } = load("@modelcontextprotocol/client");
const { StdioClientTransport } = load("@modelcontextprotocol/client/stdio");

const transport = token
  ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
  : new StdioClientTransport({ command: server, args: ["mcp"], env: process.env });
const client = new Client(
  { name: "typescript", version: "1" },
  { capabilities: { elicitation: {} }, versionNegotiation: { mode: era === "legacy" ? era : { pin: era } } },
);
const questions = [];
client.setRequestHandler("elicitation/create", ({ params }) => {
  questions.push(params.message);
  return { action: "accept", content: { allow: true } };
});
await client.connect(transport);
const call = (name, given) => client.callTool({ name, arguments: given });

assert.ok((await client.listTools()).tools.some((tool) => tool.name === "observe"));
const [tree, image] = (await call("observe", { window: "Witness", screenshot: true })).content;
assert.equal(image.mimeType, "image/png");
const clicked = await call("click", { target: tree.text.match(/"Add one" \[ref=(\w+)/)[1] });
process.stdout.write(clicked.content[0].text);

assert.ok(!(await call("control", { action: "acquire", reason: "to sign" })).isError);
assert.match(questions.join(), /to sign/);
await call("control", { action: "release" });
await client.close();
