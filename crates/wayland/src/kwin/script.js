// Runs inside KWin 5 or 6 while one deskhand process lives. A script cannot be called, so it keeps a call to deskhand
// open, and the reply to that is the next request. `CLIENT`, deskhand's bus name, is put in front of this file.
/* global CLIENT, workspace, callDBus, QTimer */

const modern = workspace.windowList !== undefined;
const windows = () =>
  Array.from(modern ? workspace.windowList() : workspace.clientList()).filter((window) => !window.deleted);
const id = (window) => parseInt(String(window.internalId).replace(/[{}-]/g, "").slice(0, 12), 16);
const rounded = (x, y, width, height) => ({
  x: Math.round(x),
  y: Math.round(y),
  width: Math.round(width),
  height: Math.round(height),
});

function content(window) {
  // KWin 5 has no `clientGeometry`. A frame lies around the buffer, and an app's own shadow around the frame.
  const [frame, buffer] = [window.frameGeometry, window.bufferGeometry];
  const inner = window.clientGeometry || (buffer.height < frame.height ? buffer : frame);
  return rounded(inner.x, inner.y, inner.width, inner.height);
}

function describe(window) {
  const desktop = workspace.currentDesktop;
  const here =
    window.onAllDesktops || (modern ? Array.from(window.desktops).includes(desktop) : window.desktop === desktop);
  const buffer = window.bufferGeometry;
  const popup = window.popupWindow && !window.tooltip;
  return {
    id: id(window),
    handle: String(window.internalId),
    kind: popup
      ? "popup"
      : !window.popupWindow && (window.normalWindow || window.dialog || window.utility)
        ? "window"
        : "other",
    pid: Math.max(window.pid, 0),
    class: String(window.resourceClass),
    // KWin numbers windows of the same title.
    title: String(window.caption || "").replace(/ <\d+>\u200e?$/, ""),
    bounds: content(window),
    buffer: rounded(buffer.x, buffer.y, buffer.width, buffer.height),
    x11: /X11|Xwayland/.test(String(window)),
    owner: window.transientFor ? id(window.transientFor) : null,
    modal: Boolean(window.modal),
    focused: Boolean(window.active),
    minimized: Boolean(window.minimized),
    shown: Boolean(here) && !window.minimized && !window.hidden,
  };
}

const REQUESTS = {
  Scene() {
    const surfaces = windows()
      .sort((a, b) => b.stackingOrder - a.stackingOrder)
      .map(describe);
    return { surfaces, pointer: { x: workspace.cursorPos.x, y: workspace.cursorPos.y } };
  },
  Raise(window) {
    workspace[modern ? "activeWindow" : "activeClient"] = window;
  },
  Minimize(window) {
    window.minimized = true;
  },
  Maximize: (window) => window.setMaximize(true, true),
  Restore(window) {
    if (window.minimized) window.minimized = false;
    else window.setMaximize(false, false);
  },
  Close: (window) => window.closeWindow(),
  BringHere(window) {
    if (modern) window.desktops = [workspace.currentDesktop];
    else window.desktop = workspace.currentDesktop;
  },
  Place(window, bounds) {
    window.setMaximize(false, false);
    const [outer, inner] = [window.frameGeometry, content(window)];
    window.frameGeometry = rounded(
      ...["x", "y", "width", "height"].map((side) => bounds[side] + outer[side] - inner[side]),
    );
  },
};

function offer(answer) {
  callDBus(CLIENT, "/", "deskhand.Script", "Next", JSON.stringify(answer), (text) => {
    if (!text) return;
    const request = JSON.parse(text);
    try {
      const window = windows().find((candidate) => id(candidate) === request.id);
      offer({ serial: request.serial, value: REQUESTS[request.do](window, request.bounds) });
    } catch (error) {
      offer({ serial: request.serial, error: error.message });
    }
  });
}

const changed = () => callDBus(CLIENT, "/", "deskhand.Script", "Changed");
const follow = (window) =>
  ["captionChanged", "frameGeometryChanged", "minimizedChanged"].forEach((name) => window[name].connect(changed));
const signal = (name) => workspace[(modern ? "window" : "client") + name];
["Added", "Removed", "Activated"].forEach((name) => signal(name).connect(changed));
signal("Added").connect(follow);
windows().forEach(follow);

// An open call expires after 25 seconds.
const timer = new QTimer();
timer.interval = 20000;
timer.timeout.connect(() => {
  callDBus("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus", "NameHasOwner", CLIENT, (alive) => {
    if (alive) offer({});
    else callDBus("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting", "unloadScript", `deskhand${CLIENT}`);
  });
});
timer.start();
offer({});
