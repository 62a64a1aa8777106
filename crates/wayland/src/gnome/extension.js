// deskhand's GNOME Shell extension. It answers JSON lines on a socket beside the compositor's, which only this user's
// unsandboxed programs can open. `deskhand doctor --install-helper` adds the imports and the export that GNOME expects.
/* global imports, global, Main, KeyboardManager, TextEncoder */
/* exported Bridge */

const { Clutter, Gio, GLib, Meta, Shell } = imports.gi;

const { NORMAL, DIALOG, MODAL_DIALOG, UTILITY, MENU, DROPDOWN_MENU, POPUP_MENU, COMBO, OVERRIDE_OTHER } =
  Meta.WindowType;
const BUTTONS = { 272: 1, 273: 3, 274: 2, 275: 8, 276: 9 };
/** How long an app gets to draw what it put off while it was out of sight. */
const REDRAW_MS = 150;
const KEEP_DRAWING_MS = 60_000;
/** Escape with any of the modifiers that a gesture may be holding. */
const ESCAPES = ["<Shift>", "<Control>", "<Alt>", "<Super>"].reduce(
  (keys, modifier) => keys.concat(keys.map((key) => modifier + key)),
  ["Escape"],
);

class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Calls a method that ends in a callback. */
function finished(object, method, finish, ...parameters) {
  return new Promise((resolve, reject) => {
    object[method](...parameters, (_, result) => {
      try {
        resolve(object[finish](result));
      } catch (error) {
        reject(error);
      }
    });
  });
}

const pause = (ms) => new Promise((resolve) => GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => void resolve()));
const plain = ({ x, y, width, height }) => ({ x, y, width, height });
const windows = () =>
  global
    .get_window_actors()
    .filter((actor) => !actor.is_destroyed())
    .map((actor) => actor.meta_window);
const isShown = (window) =>
  !window.minimized && window.located_on_workspace(global.workspace_manager.get_active_workspace());

function find(id) {
  const window = windows().find((candidate) => candidate.get_stable_sequence() === id);
  if (!window) throw new Refusal("NOT_FOUND", "the window has closed; `list` shows those that are open");
  return window;
}

/** Without shadows, and without a frame that GNOME draws. */
function content(window) {
  const frame = window.get_frame_rect();
  return window.decorated ? frame.intersect(window.frame_rect_to_client_rect(frame))[1] : frame;
}

function describe(window) {
  const type = window.get_window_type();
  const popup = [MENU, DROPDOWN_MENU, POPUP_MENU, COMBO, OVERRIDE_OTHER].includes(type);
  return {
    id: window.get_stable_sequence(),
    kind: [NORMAL, DIALOG, MODAL_DIALOG, UTILITY].includes(type) ? "window" : popup ? "popup" : "other",
    pid: Math.max(window.get_pid(), 0),
    class: window.get_wm_class() ?? "",
    title: window.get_title() ?? "",
    bounds: plain(content(window)),
    buffer: plain(window.get_buffer_rect()),
    x11: window.get_client_type() === Meta.WindowClientType.X11,
    owner: window.get_transient_for()?.get_stable_sequence(),
    modal: type === MODAL_DIALOG,
    // The overview, the shell's menus and its dialogs take the keys while a window keeps the focus.
    focused: window === global.display.focus_window && Main.modalCount === 0,
    minimized: window.minimized,
    shown: isShown(window),
  };
}

function hasKeys(window) {
  const { id, kind, pid, focused } = describe(global.display.focus_window ?? window);
  return focused && (id === window.get_stable_sequence() || (kind === "popup" && pid === window.get_pid()));
}

/**
 * Events pass through the input thread, and holding this one meanwhile keeps the focus where it is. Once queued, they
 * come before any request of an app. Where GNOME does not show its queue, only the last sleep is left.
 */
function holdUntilQueued(count) {
  for (let tries = 0; Clutter.events_pending?.() === false && tries < 1000; tries++) GLib.usleep(100);
  GLib.usleep(500 + 50 * count);
}

/** The panel and a notification, which lie on top of windows. */
function chrome() {
  return [Main.panel, Main.messageTray._banner]
    .filter((actor) => actor?.mapped)
    .map((actor) => {
      const [x, y, width, height] = [...actor.get_transformed_position(), ...actor.get_transformed_size()].map(
        (n) => n | 0,
      );
      return { kind: "other", shown: true, bounds: { x, y, width, height } };
    });
}

/** During an animation, windows are not where they are said to be. */
async function stillness() {
  const scaling = (actor) => actor.get_transition("scale-x");
  // What is drawn, and gets the clicks, follows the stacking order a frame later.
  const managed = () => windows().filter((window) => !window.is_override_redirect() && isShown(window));
  const restacking = () => global.display.sort_windows_by_stacking(managed()).at(-1) !== managed().at(-1);
  const moving = () =>
    Main.overview.animationInProgress ||
    Main.wm._workspaceAnimation?._switchData ||
    global.get_window_actors().some(scaling) ||
    restacking();
  for (let tries = 0; moving() && tries < 100; tries++) await pause(10);
}

/** For each window that is kept drawing, when that ends. */
const drawing = new Map();

/** Apps draw only while they are seen, and a clone counts as that. True if the window may have stopped. */
function keepDrawing(window) {
  const kept = drawing.has(window);
  drawing.set(window, Date.now() + KEEP_DRAWING_MS);
  if (kept) return false;
  const clone = new Clutter.Clone({ source: window.get_compositor_private(), width: 1, height: 1, opacity: 1 });
  Main.uiGroup.add_child(clone);
  GLib.timeout_add(GLib.PRIORITY_DEFAULT, 1000, () => {
    if (Date.now() < drawing.get(window)) return GLib.SOURCE_CONTINUE;
    drawing.delete(window);
    clone.destroy();
    return GLib.SOURCE_REMOVE;
  });
  return window !== windows().at(-1) || !isShown(window);
}

/** Calls back with a stream, and gives what was written to it. */
async function written(write) {
  const stream = Gio.MemoryOutputStream.new_resizable();
  await write(stream);
  stream.close(null);
  return stream.steal_as_bytes().toArray();
}

function setMaximized(window, maximized) {
  // GNOME 49 dropped the argument.
  const both = window.get_maximized ? [Meta.MaximizeFlags.BOTH] : [];
  window[maximized ? "maximize" : "unmaximize"](...both);
}

/** What a client may ask for. Each gives a `value`, a `png`, both or nothing. */
const REQUESTS = {
  Scene() {
    const [x, y] = global.get_pointer();
    const drawn = windows().filter((window) => window.get_frame_rect().width > 0);
    return { value: { surfaces: [...chrome(), ...drawn.reverse().map(describe)], pointer: { x, y } } };
  },
  async Raise({ id }) {
    Main.activateWindow(find(id), global.display.get_current_time_roundtrip());
    await stillness();
  },
  Minimize: ({ id }) => void find(id).minimize(),
  Maximize: ({ id }) => setMaximized(find(id), true),
  Restore: ({ id }) => (find(id).minimized ? find(id).unminimize() : setMaximized(find(id), false)),
  Close: ({ id }) => void find(id).delete(global.display.get_current_time_roundtrip()),
  BringHere: ({ id }) => void find(id).change_workspace(global.workspace_manager.get_active_workspace()),
  Place({ id, bounds }) {
    const window = find(id);
    setMaximized(window, false);
    const [outer, inner] = [window.get_frame_rect(), content(window)];
    const [x, y, width, height] = ["x", "y", "width", "height"].map((side) => bounds[side] + outer[side] - inner[side]);
    window.move_frame(true, x, y);
    window.move_resize_frame(true, x, y, width, height);
  },
  async Screen({ area: { x, y, width, height } }) {
    await stillness();
    const camera = new Shell.Screenshot();
    const shoot = (stream) =>
      finished(camera, "screenshot_area", "screenshot_area_finish", x, y, width, height, stream);
    return { png: await written(shoot) };
  },
  KeepDrawing: ({ id }) => ({ value: keepDrawing(find(id)) }),
  async Picture({ id }) {
    if (keepDrawing(find(id))) await pause(REDRAW_MS);
    const [texture, value] = [
      find(id).get_compositor_private().paint_to_content(null)?.get_texture(),
      plain(find(id).get_buffer_rect()),
    ];
    if (!texture) return {};
    const whole = [texture, 0, 0, -1, -1, 1, null, 0, 0, 1];
    const shoot = (stream) =>
      finished(Shell.Screenshot, "composite_to_stream", "composite_to_stream_finish", ...whole, stream);
    return { value, png: await written(shoot) };
  },
  Keyboard() {
    const manager = KeyboardManager.getKeyboardManager();
    const group = manager._current?.groupIndex;
    const composing = Main.inputMethod._currentSource?.type === "ibus";
    return { value: [group ?? 0, group !== undefined && !composing && !this.seat.get_keymap().get_caps_lock_state()] };
  },
  Escape({ listen }) {
    this.listen(listen);
  },
  async Send({ events }) {
    const moved = events.find((event) => event.Move)?.Move;
    if (moved) await stillness();
    const pinned = events[0]?.Pinned;
    if (pinned && !hasKeys(find(pinned))) {
      throw new Refusal("USER_INTERVENED", "the window lost the focus, so input stopped; look before going on");
    }
    events.slice(pinned ? 1 : 0).forEach((event) => this.emit(event));
    if (pinned) holdUntilQueued(events.length);
    const arrived = () =>
      !moved || Math.hypot(global.get_pointer()[0] - moved.x, global.get_pointer()[1] - moved.y) < 2;
    let tries = 0;
    do await pause(1);
    while (!arrived() && ++tries < 100);
  },
};

function plugIn() {
  const seat = (global.stage.context?.get_backend() ?? Clutter.get_default_backend()).get_default_seat();
  const { KEYBOARD_DEVICE, POINTER_DEVICE } = Clutter.InputDeviceType;
  return {
    seat,
    keyboard: seat.create_virtual_device(KEYBOARD_DEVICE),
    pointer: seat.create_virtual_device(POINTER_DEVICE),
  };
}

class Client {
  constructor(connection, devices) {
    Object.assign(this, { connection, ...devices });
    this.cancel = new Gio.Cancellable();
    this.releases = new Map();
    this.escapes = [];
    this.sending = Promise.resolve();
  }

  emit({ Move, Notch, Button, Key }) {
    const now = GLib.get_monotonic_time();
    if (Move) return this.pointer.notify_absolute_motion(now, Move.x, Move.y);
    if (Notch) {
      const { UP, DOWN, LEFT, RIGHT } = Clutter.ScrollDirection;
      const direction = Notch[0] ? (Notch[0] > 0 ? RIGHT : LEFT) : Notch[1] > 0 ? DOWN : UP;
      return this.pointer.notify_discrete_scroll(now, direction, Clutter.ScrollSource.WHEEL);
    }
    const [code, down] = Key ?? Button;
    if (down) this.releases.set(code, { [Key ? "Key" : "Button"]: [code, false] });
    else this.releases.delete(code);
    return Key ? this.keyboard.notify_key(now, code, +down) : this.pointer.notify_button(now, BUTTONS[code], +down);
  }

  /** Takes Escape from apps, or gives it back. A combination that is GNOME's own shortcut stays that. */
  listen(wanted) {
    const allow = (action, mode) => Main.wm.allowKeybinding(Meta.external_binding_name_for_action(action), mode);
    for (const action of this.escapes) {
      allow(action, Shell.ActionMode.NONE);
      global.display.ungrab_accelerator(action);
    }
    this.escapes = wanted ? ESCAPES.map((keys) => global.display.grab_accelerator(keys, 0)).filter(Boolean) : [];
    for (const action of this.escapes) allow(action, Shell.ActionMode.NORMAL | Shell.ActionMode.OVERVIEW);
  }

  /** Never blocks the shell, however slowly the client reads. */
  write(message, png) {
    const line = new TextEncoder().encode(`${JSON.stringify({ ...message, bytes: png?.length })}\n`);
    const send = async () => {
      for (let rest of png ? [line, png] : [line]) {
        while (rest.length > 0) {
          const part = new GLib.Bytes(rest.subarray(0, 1 << 17));
          rest = rest.subarray(
            await finished(
              this.connection.output_stream,
              "write_bytes_async",
              "write_bytes_finish",
              part,
              0,
              this.cancel,
            ),
          );
        }
      }
    };
    this.sending = this.sending.then(send).catch(() => this.cancel.cancel());
    return this.sending;
  }

  async changed() {
    if (this.telling) return;
    this.telling = true;
    await pause(0);
    await this.write({});
    this.telling = false;
  }

  async answer(request) {
    const { serial } = request;
    try {
      if (Main.sessionMode.isLocked && !["Scene", "Keyboard", "Escape"].includes(request.do)) {
        this.release();
        throw new Refusal("SCREEN_LOCKED", "the screen is locked; wait until the person unlocks it");
      }
      // What is done to a window must not move the focus between keys that another client has queued.
      for (let tries = 0; request.id && Clutter.events_pending?.() && tries < 1000; tries++) await pause(0);
      const { value, png } = (await REQUESTS[request.do].call(this, request)) ?? {};
      await this.write({ serial, value }, png);
    } catch (error) {
      const refused = error instanceof Refusal;
      await this.write({
        serial,
        error: refused ? [error.code, error.message] : ["UNSUPPORTED", `GNOME refused: ${error.message}`],
      });
    }
  }

  release() {
    this.listen(false);
    [...this.releases.values()].reverse().forEach((event) => this.emit(event));
  }

  async serve() {
    const lines = new Gio.DataInputStream({ base_stream: this.connection.input_stream });
    try {
      for (;;) {
        const [line] = await finished(lines, "read_line_async", "read_line_finish_utf8", 0, this.cancel);
        if (line === null) return;
        await this.answer(JSON.parse(line));
      }
    } finally {
      this.release();
      this.connection.close_async(0, null, null);
    }
  }
}

class Bridge {
  enable() {
    this.clients = new Set();
    this.path = GLib.build_filenamev([GLib.get_user_runtime_dir(), `${GLib.getenv("WAYLAND_DISPLAY")}.deskhand`]);
    GLib.unlink(this.path);
    this.service = new Gio.SocketService();
    this.service.add_address(
      Gio.UnixSocketAddress.new(this.path),
      Gio.SocketType.STREAM,
      Gio.SocketProtocol.DEFAULT,
      null,
    );
    this.service.connect("incoming", (_, connection) => {
      const client = new Client(connection, (this.devices ??= plugIn()));
      const forget = () => this.clients.delete(client);
      this.clients.add(client);
      client.serve().then(forget, forget);
      return true;
    });
    const changed = () => this.clients.forEach((client) => client.changed());
    const on = (object, ...signals) => signals.forEach((signal) => object.connectObject(signal, changed, this));
    const follow = (window) =>
      on(window, "notify::title", "notify::minimized", "position-changed", "size-changed", "unmanaged", "shown");
    on(global.display, "notify::focus-window", "restacked");
    global.display.connectObject("window-created", (_, window) => follow(window), this);
    windows().forEach(follow);
    const pressed = (_, action) =>
      [...this.clients].find((client) => client.escapes.includes(action))?.write({ escaped: true });
    global.display.connectObject("accelerator-activated", (...event) => void pressed(...event), this);
  }

  disable() {
    [global.display, ...windows()].forEach((object) => object.disconnectObject(this));
    this.clients.forEach((client) => client.cancel.cancel());
    this.devices = null;
    drawing.clear();
    this.service.stop();
    this.service.close();
    GLib.unlink(this.path);
  }
}
