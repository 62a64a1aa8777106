import { byId, duration, make, reply, row } from "./steps.js";

const { steps, images, scripts, damaged } = JSON.parse(byId("data").textContent);
const start = steps.reduce((first, step) => Math.min(first, step.began), Infinity);
const failures = steps.filter((step) => step.error).length;
const places = new Map(steps.map((step, index) => [`${step.client} ${step.number}`, index + 1]));
let current = 0;

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** The step's targets and points, in desktop coordinates of the time of the picture. */
function marks({ window, targets = [], points = [] }, picture) {
  if (picture.window && picture.window.id !== window?.id) return [];
  const [thenX, thenY] = window?.bounds ?? [0, 0];
  const [left, top] = picture.window?.bounds ?? [thenX, thenY];
  const spots = points.map(([x, y]) => [x - thenX + left, y - thenY + top]);
  const box = ([x, y, width, height]) =>
    shape("rect", { class: "mark", x: left + x - 2, y: top + y - 2, width: width + 4, height: height + 4, rx: 5 });
  return [
    ...targets.flatMap(({ bounds }) => (bounds ? [box(bounds)] : [])),
    ...(spots.length > 1 ? [shape("polyline", { class: "mark", points: spots.join(" ") })] : []),
    ...spots.slice(-1).map(([cx, cy]) => shape("circle", { class: "mark", cx, cy, r: 12 })),
  ];
}

const has = (picture) => Boolean(picture && images[picture.file]);

function showPicture(side) {
  const step = steps[current];
  const picture = step[side];
  for (const name of ["before", "after"]) {
    byId(name).disabled = !has(step[name]);
    byId(name).ariaPressed = name === side && has(picture);
  }
  if (!has(picture)) {
    byId("caption").textContent = "";
    return byId("picture").replaceChildren(make("span", "faint", "No picture was taken for this step."));
  }
  const [x, y, width, height] = picture.area;
  const title = picture.window ? `${picture.window.title} (${picture.window.app})` : "The display";
  const svg = shape("svg", { viewBox: picture.area.join(" "), width, height, role: "img", "aria-label": title });
  svg.append(shape("image", { href: images[picture.file], x, y, width, height }), ...marks(step, picture));
  byId("picture").replaceChildren(svg);
  const exact = picture.after === step.number - (side === "before");
  const when = exact ? "" : `, as it was after step ${places.get(`${step.client} ${picture.after}`) ?? "?"}`;
  byId("caption").textContent = title + when;
}

function select(index) {
  rows[current].ariaCurrent = false;
  bars[current].classList.remove("current");
  current = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[current];
  rows[current].ariaCurrent = true;
  rows[current].scrollIntoView({ block: "nearest" });
  bars[current].classList.add("current");
  const facts = [
    ["tool", step.tool],
    ...Object.entries(step.args).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
    ["began", `${duration(step.began - start)} into the run`],
    ["took", duration(step.ms)],
  ];
  byId("call").replaceChildren(...facts.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));
  byId("reply").replaceChildren(reply(step));
  // A window that the step opened comes first, then whichever picture shows the target.
  const marked = (side) => has(step[side]) && marks(step, step[side]).length > 0;
  const sides = step.text.includes("\nopened window ") ? [] : ["after", "before"];
  showPicture(sides.find(marked) ?? (has(step.after) ? "after" : "before"));
}

function nextError() {
  const later = steps.findIndex((step, index) => step.error && index > current);
  select(later >= 0 ? later : steps.findIndex((step) => step.error));
}

const longest = steps.reduce((most, step) => Math.max(most, step.ms), 1);
const rows = steps.map((step, index) => row("button", index + 1, step));
const bars = steps.map((step, index) => {
  const bar = make("div", step.error ? "failed" : step.route ? "acts" : "");
  bar.style.height = `${25 + 75 * Math.sqrt(step.ms / longest)}%`;
  bar.title = `${index + 1}. ${step.tool}, ${duration(step.ms)}`;
  bar.onclick = rows[index].onclick = () => select(index);
  byId("timeline").append(bar);
  byId("steps").append(make("li", "", rows[index]));
  return bar;
});
byId("timeline").classList.toggle("dense", steps.length > 200);

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const took = duration(steps.at(-1).began + steps.at(-1).ms - start);
const summary = [count(steps.length, "step"), count(failures, "error"), took, new Date(start).toLocaleString()];
byId("summary").textContent = summary.join(" · ");
byId("damage").hidden = !damaged;
byId("damage").textContent = `Left out: ${count(damaged, "line")} of this trace, cut off or damaged.`;
Object.assign(byId("next-error"), { hidden: !failures, onclick: nextError });
for (const side of ["before", "after"]) byId(side).onclick = () => showPicture(side);
byId("picture").onclick = () => byId("picture").classList.toggle("whole");
for (const link of document.querySelectorAll("a[download]")) {
  link.href = URL.createObjectURL(new Blob([scripts[link.download]]));
}
addEventListener("keydown", (event) => {
  const index = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: steps.length }[event.key];
  const side = { ArrowLeft: "before", ArrowRight: "after" }[event.key];
  if (event.altKey || event.metaKey || (index === undefined && !side)) return;
  event.preventDefault();
  if (side) return byId(side).click();
  select(index);
  rows[current].focus();
});
select(0);
