import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { ComputerUseOutcomeUnknownError, errors, SubprocessComputerUseHost } from "../src/node.js";
import { desk, newUser } from "./desk.js";

const flat = (element) => [element, ...element.children.flatMap(flat)];

test("each method of the host has its effect in the app", async (t) => {
  const { options, saw, record } = await desk(t);
  const host = new SubprocessComputerUseHost({ ...options, platform: "linux", windows: { backend: "auto" } });
  await host.initialize();
  const { displayServer, supportedActions, mouseDragButtons, windows, windowCapture, uiTree } = host.capabilities;
  assert.deepEqual([displayServer, supportedActions.length, mouseDragButtons.length], ["x11", 8, 3]);
  assert.ok(windows && windowCapture && uiTree);
  const [window] = await host.listWindows();

  const elements = flat((await host.uiSnapshot()).root);
  const named = (name) => elements.findLast((element) => element.name === name);
  for (const [name, action, value, seen] of [
    ["Add one", "invoke", undefined, ["Count", 1]],
    ["Subscribe", "toggle", undefined, ["Subscribe", true]],
    ["Name", "set_value", "Ada", ["Name", "Ada"]],
    ["Item 2 | Value 2", "select", undefined, ["Selected", [2]]],
    ["Notes", "focus"],
  ]) {
    assert.ok(named(name).actions.includes(action), `${name} offers ${action}`);
    assert.deepEqual(await host.uiAct(named(name).ref, action, value), { ok: true });
    if (seen) await saw(...seen);
  }
  assert.match((await host.uiAct(named("Locked").ref, "invoke")).detail, /NOT_ACTIONABLE/);
  await host.uiSnapshot(window.id);
  assert.equal((await host.uiAct(named("Add one").ref, "invoke")).ok, false);

  const canvas = named("Canvas").bounds;
  const capture = await host.captureWindow(window.id);
  assert.deepEqual([capture.width, capture.data[1]], [window.bounds.width, 80]);
  for (const [execute, origin] of [
    [(action) => host.execute(action), { x: 0, y: 0 }],
    [(action) => host.executeWindow(capture.captureId, { ...action, delivery_mode: "foreground" }), window.bounds],
  ]) {
    const at = (x, y) => ({ x: canvas.x - origin.x + x, y: canvas.y - origin.y + y });
    for (const [action, ...seen] of [
      [{ type: "key", keys: "ctrl+a" }, "Key", "ctrl+a"],
      [{ type: "type_text", text: `at ${origin.x}` }, "Notes", `at ${origin.x}`],
      [{ type: "mouse_click", at: at(10, 20), button: "right" }, "Canvas", { x: 10, y: 20, button: 3 }],
      [{ type: "mouse_drag", from: at(5, 5), to: at(70, 40), button: "left" }, "Canvas", { event: "release", x: 70 }],
      [{ type: "scroll", at: at(9, 9), direction: "up", amount: 100 }, "Canvas", { direction: "up" }],
      [{ type: "mouse_move", to: at(33, 44) }, "Canvas", { event: "hover", x: 33, y: 44 }],
    ]) {
      const from = record.length;
      assert.deepEqual(await execute(action), { type: "ok" });
      await saw(...seen, from);
    }
  }
  await host.executeWindow(capture.captureId, { type: "key", keys: "F5" });
  await saw("Key", "f5");
  await host.execute({ type: "mouse_move", to: { x: 12, y: 34 } });
  assert.deepEqual((await host.execute({ type: "cursor_position" })).point, { x: 12, y: 34 });
  const { result } = await host.execute({ type: "screenshot" });
  assert.deepEqual([result.width, result.mimeType, result.display.scaleFactor], [1920, "image/png", 1]);
  assert.deepEqual(await host.getDisplayGeometry(), { width: 1920, height: 1080, scaleFactor: 1 });
  await assert.rejects(host.execute({ type: "mouse_click" }), errors.InvalidArgument);

  const key = { type: "key", keys: "F9" };
  const newer = await host.captureWindow(window.id);
  await assert.rejects(host.executeWindow(capture.captureId, key), errors.StaleFrame);
  await host.dispose();
  await assert.rejects(host.executeWindow(newer.captureId, key), /closed/);
  assert.ok(!record.some(([, value]) => value === "f9"));
});

test("a moved window's capture is refused, a minimized one gets the focus, and cut-off input is unknown", async (t) => {
  const { options, computer, record } = await desk(t);
  const host = new SubprocessComputerUseHost(options);
  const [{ id, bounds }] = await host.listWindows();
  const { captureId } = await host.captureWindow(id);
  const window = await computer.window({ title: "Witness" });
  await window.place({ ...bounds, x: bounds.x + 50 });
  await window.minimize();
  await computer.control.release();
  await assert.rejects(host.executeWindow(captureId, { type: "key", keys: "F9" }), errors.StaleFrame);
  assert.ok(!record.some(([name]) => name === "Key"));

  assert.deepEqual(await host.focusWindow(id), { ok: true, focusedId: id });
  await computer.close();
  const children = readFileSync("/proc/thread-self/children", "utf8").trim().split(" ").map(Number);
  const binary = children.find((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("\0serve\0"));
  process.kill(binary, "SIGSTOP");
  const typing = host.execute({ type: "key", keys: "F5" }).catch((error) => error);
  process.kill(binary, "SIGKILL");
  const error = await typing;
  assert.ok(error instanceof ComputerUseOutcomeUnknownError, JSON.stringify(error));
  assert.deepEqual([error.code, error.action, error.retrySafety], ["computer_use_outcome_unknown", "key", "unsafe"]);
});

test("without a desktop the host says why it can do nothing", async (t) => {
  const host = new SubprocessComputerUseHost({ env: newUser(t, () => host.dispose()), desktop: "missing" });
  await host.initialize();
  assert.deepEqual(host.capabilities.supportedActions, []);
  assert.match(host.capabilities.unavailableReason, /missing/);
});
