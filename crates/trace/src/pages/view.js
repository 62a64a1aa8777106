import { byId, make, reply, row } from "./steps.js";

const KEPT_STEPS = 500;
const [screen, keys] = [byId("screen"), byId("keys")];
/** What is wrong now, by the kind of request that found it. */
const problems = new Map();

async function ask(action, args, kind = action) {
  let answer;
  try {
    const headers = { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" };
    const response = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(args) });
    if (response.ok) answer = await response.json();
    problems.set(kind, response.ok ? "" : await response.text());
  } catch {
    problems.set(kind, "deskhand view has ended. Start it again, and open its new address.");
  }
  const problem = [...problems.values()].find(Boolean);
  Object.assign(byId("problem"), { hidden: !problem, textContent: problem });
  return answer;
}

/** Repeats `work` while the page shows, and leaves the desktop at least half of the time. */
async function repeat(pause, work) {
  for (;;) {
    const began = performance.now();
    if (!document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, Math.max(pause(), performance.now() - began)));
  }
}

let tag;
async function drawScreen() {
  const answer = await ask("screen", { seen: tag });
  if (!answer?.image) return;
  const image = Object.assign(new Image(), { src: `data:image/${answer.image.format};base64,${answer.image.data}` });
  await image.decode();
  Object.assign(screen, { width: image.width, height: image.height });
  screen.getContext("2d").drawImage(image, 0, 0);
  tag = answer.tag;
}

let seen = 0;
async function listSteps() {
  const answer = await ask("steps", { seen });
  if (!answer) return;
  const [list, side] = [byId("steps"), document.querySelector("aside")];
  const following = side.scrollTop + side.clientHeight > side.scrollHeight - 60;
  for (const [index, step] of answer.steps.entries()) {
    const number = answer.count - answer.steps.length + index + 1;
    list.append(make("li", "", make("details", "", row("summary", number, step), reply(step))));
  }
  while (list.childElementCount > KEPT_STEPS) list.firstChild.remove();
  if (following && answer.steps.length) side.scrollTop = side.scrollHeight;
  seen = answer.count;
  byId("none").hidden = seen > 0;
  byId("name").textContent = `desktop ${answer.name}`;
  byId("stop").hidden = answer.stopped;
  byId("resume").hidden = byId("stopped").hidden = !answer.stopped;
}

// Input goes out one piece at a time, in order. Text and wheel turns that have to wait are joined.
const waiting = [];
async function send(action, args) {
  const last = waiting.length > 1 && waiting.at(-1);
  if (last?.action === action && action === "type") last.args.text += args.text;
  else if (last?.action === action && action === "scroll") last.args.notches = last.args.notches.map((sum, axis) => sum + args.notches[axis]);
  else if (waiting.push({ action, args }) === 1) {
    for (; waiting.length; waiting.shift()) {
      // What follows a lost click would go to the wrong place.
      if ((await ask(waiting[0].action, waiting[0].args, "input")) === undefined) waiting.length = 0;
    }
  }
}

let live = false;
function setLive(on) {
  live = on;
  byId("control").ariaPressed = on;
  screen.classList.toggle("live", on);
  byId("hint").textContent = on
    ? "Your input goes to this desktop, unrecorded."
    : "You are only watching.";
  if (on) keys.focus();
}

function pixel({ clientX, clientY }) {
  const { left, top, width, height } = screen.getBoundingClientRect();
  const within = (part, size) => Math.max(0, Math.min(size - 1, Math.floor(part * size)));
  return [within((clientX - left) / width, screen.width), within((clientY - top) / height, screen.height)];
}

const held = ({ ctrlKey, metaKey, altKey, shiftKey }) =>
  [(ctrlKey || metaKey) && "ctrl", altKey && "alt", shiftKey && "shift"].filter(Boolean);

let path;
screen.onpointerdown = (event) => {
  if (!live) return;
  screen.setPointerCapture(event.pointerId);
  path = [pixel(event)];
};
screen.onpointermove = (event) => path?.push(pixel(event));
screen.onmousedown = screen.oncontextmenu = (event) => {
  if (!live) return;
  event.preventDefault();
  keys.focus();
};
screen.onpointerup = (event) => {
  if (!path) return;
  const [[x, y], how] = [path[0], { button: ["left", "middle", "right"][event.button], modifiers: held(event) }];
  const some = path.filter((_, index) => index % Math.ceil(path.length / 40) === 0);
  if (path.some(([nextX, nextY]) => Math.hypot(nextX - x, nextY - y) > 6)) send("drag", { path: [...some, pixel(event)], ...how });
  else send("click", { x, y, ...how });
  path = undefined;
};

const PIXELS_PER_NOTCH = 60;
let turned = [0, 0];
screen.onwheel = (event) => {
  if (!live) return;
  event.preventDefault();
  turned = [turned[0] + event.deltaX / PIXELS_PER_NOTCH, turned[1] + event.deltaY / PIXELS_PER_NOTCH];
  const [notches, [x, y]] = [turned.map(Math.trunc), pixel(event)];
  turned = turned.map((part) => part % 1);
  if (notches.some(Boolean)) send("scroll", { x, y, notches });
};

// Text, composed and pasted text too, arrives in the hidden field. Only other keys are sent as keys.
keys.onkeydown = (event) => {
  const { key, ctrlKey, metaKey, altKey } = event;
  const shortcut = (ctrlKey || metaKey || (altKey && /^\w$/.test(key))) && !event.getModifierState("AltGraph");
  const named = /^(Enter|Tab|Backspace|Delete|Escape|Insert|Home|End|Page\w+|Arrow\w+|F\d+)$/.test(key);
  const pastes = (ctrlKey || metaKey) && key.toLowerCase() === "v";
  if (!live || event.isComposing || pastes || !(named || (shortcut && [...key].length === 1))) return;
  event.preventDefault();
  send("key", { keys: [...held(event), { " ": "space", "+": "plus" }[key] ?? key.toLowerCase()].join("+") });
};
keys.oninput = (event) => {
  if (event.isComposing) return;
  if (live && keys.value) send("type", { text: keys.value });
  keys.value = "";
};
keys.addEventListener("compositionend", () => keys.oninput({}));

byId("control").onclick = () => setLive(!live);
for (const action of ["stop", "resume"]) byId(action).onclick = () => ask(action, {}, "switch");
setLive(false);
repeat(() => (live ? 60 : 200), drawScreen);
repeat(() => 200, listSteps);
