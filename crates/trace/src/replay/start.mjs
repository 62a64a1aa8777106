// biome-ignore-all lint/correctness/noUnusedVariables: the steps follow
// Replays a deskhand trace, and stops at the first mismatch. Run it with `node FILE` or `deskhand run FILE`.

const { tools } = globalThis.computer ?? (await import("deskhand")).computer;
/** Seconds that a window or an element may take to appear. */
const PATIENCE = 10;

function secret(variable, what) {
  const value = globalThis.process?.env[variable];
  if (value === undefined) throw new Error(`the trace left out ${what}; set ${variable}, and run this with node`);
  return value;
}

const mismatch = (number) => (error) => {
  throw new Error(`step ${number} does not match the trace: ${error.message}`);
};

async function find(number, app, title) {
  const { window } = await tools.list({ app, title, one: true, timeout: PATIENCE }).catch(mismatch(number));
  return window.id;
}

/** `points` lie in a window that had this `size`, or else on the desktop. */
async function pixels(tool, { window, display }, points, size) {
  const shot = await tools.screenshot({ window, display });
  const [{ area, width, frame }, origin] = [shot.image, shot.window?.bounds ?? { x: 0, y: 0 }];
  if (size && `${[origin.width, origin.height]}` !== `${size}`) throw new Error(`the window was ${size.join("x")}`);
  const scale = width / area.width;
  const path = points.map(([x, y]) => [(origin.x + x - area.x) * scale, (origin.y + y - area.y) * scale]);
  return tool === "drag" ? { path, frame } : { x: path[0][0], y: path[0][1], frame };
}

async function step(number, tool, args, { points, size, changes } = {}) {
  const place = points && (await pixels(tool, args, points, size).catch(mismatch(number)));
  const patience = args.target || args.from ? { timeout: PATIENCE } : {};
  const { text, changed } = await tools[tool]({ ...patience, ...args, ...place }).catch(mismatch(number));
  if (changes && !changed) mismatch(number)(new Error("nothing changed"));
  console.log(`${number}. ${text.split("\n")[0]}`);
}
