// How both pages show a step. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  for (const child of children) if (child) element.append(child);
  return element;
}

export const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** What a step was about, in a few words. */
function about({ tool, args, targets, points, window }) {
  const path = tool === "drag" ? undefined : (args.path ?? args.menu);
  const value = args.text ?? args.value;
  const words = [
    targets?.map((target) => target.selector).join(" → ") ?? args.target,
    tool === "open" && args.app,
    tool === "run" && "the script, as a whole",
    Array.isArray(path) ? path.join(" › ") : path,
    !targets && args.x !== undefined && `at ${args.x}, ${args.y}`,
    tool === "drag" && points && `through ${points.length} points`,
    args.keys ?? args.action ?? args.direction ?? args.query ?? args.what,
    value !== undefined && (value === "(secret)" ? value : JSON.stringify(value)),
  ];
  return (words.filter(Boolean).join("  ") || (window?.title ?? args.window ?? "")).slice(0, 200);
}

export function row(tag, number, step) {
  const { tool, route, error, ms } = step;
  const label = error ? make("span", "tag error", error.code) : route && make("span", "tag", route);
  if (route === "takeover") label.classList.add("takeover");
  return make(
    tag,
    error ? "row failed" : "row",
    make("small", "", `${number}`),
    make("span", "cut", make("b", "", tool), label),
    make("small", "", duration(ms)),
    make("span", "cut about", about(step)),
  );
}

/** The reply as the agent read it, with the tree's changes in colour. */
export function reply({ text, error, route }) {
  const lines = (error ? `${error.code}: ${text} (sent: ${error.sent}, retry: ${error.retry})` : text).split("\n");
  const kind = (line, index) => {
    if (index === 0) return error ? "problem" : "";
    if (/^(\+ |opened )/.test(line)) return "added";
    if (/^(- - |closed )/.test(line) && route) return "removed";
    return line.startsWith("~ ") ? "altered" : "";
  };
  return make("div", "reply", ...lines.map((line, index) => make("div", kind(line, index), line)));
}
