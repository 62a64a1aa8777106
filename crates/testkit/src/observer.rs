//! Looks at the desktop from outside, on a connection of its own to the X server.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::net::UnixStream;

use deskhand_desktop::Environment;
use x11rb::connection::Connection;
use x11rb::protocol::res::ConnectionExt as _;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask};
use x11rb::rust_connection::{DefaultStream, RustConnection};

use crate::{poll, until_eq};

pub struct Observer {
    /// For whatever else a test wants to ask or do.
    pub x: RustConnection,
    pub root: u32,
}

/// All that belongs to the person at the desktop. Compare one from before with one from after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The window manager's active window.
    pub active: u32,
    /// The window that gets the keys.
    pub focus: u32,
    pub pointer: (i16, i16),
    /// Bottom to top.
    pub stacking: Vec<u32>,
    pub keys_down: Vec<u8>,
    pub buttons_down: Vec<u8>,
    /// A hash of every keycode's keysyms.
    pub keymap: u64,
    /// The active layout.
    pub group: u8,
    /// Caps Lock is 2.
    pub locks: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct XWindow {
    pub id: u32,
    pub title: String,
    /// 0 if it tells none.
    pub pid: u32,
    /// `[x, y, width, height]` without the window manager's frame.
    pub bounds: [i32; 4],
}

impl Observer {
    pub(crate) fn connect(variables: &Environment) -> Self {
        let socket = UnixStream::connect(format!("/tmp/.X11-unix/X{}", &variables.0["DISPLAY"][1..])).unwrap();
        let secret = std::fs::read(&variables.0["XAUTHORITY"]).unwrap().last_chunk::<16>().unwrap().to_vec();
        let (stream, _) = DefaultStream::from_unix_stream(socket).unwrap();
        let x =
            RustConnection::connect_to_stream_with_auth_info(stream, 0, b"MIT-MAGIC-COOKIE-1".into(), secret).unwrap();
        x.xkb_use_extension(1, 0).unwrap().reply().unwrap();
        Self { root: x.setup().roots[0].root, x }
    }

    pub fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn property(&self, window: u32, name: &str) -> Vec<u8> {
        let property = self.x.get_property(false, window, self.atom(name), AtomEnum::ANY, 0, 1 << 16).unwrap();
        property.reply().map(|property| property.value).unwrap_or_default()
    }

    /// A property that holds numbers, windows or atoms.
    pub fn numbers(&self, window: u32, name: &str) -> Vec<u32> {
        self.property(window, name).as_chunks().0.iter().map(|bytes| u32::from_ne_bytes(*bytes)).collect()
    }

    pub fn active(&self) -> u32 {
        self.numbers(self.root, "_NET_ACTIVE_WINDOW").first().copied().unwrap_or(0)
    }

    /// The keysyms of each keycode, from the first, without the padding whose width a remapping may change.
    pub(crate) fn keysyms(&self) -> Vec<Vec<u32>> {
        let (first, last) = (self.x.setup().min_keycode, self.x.setup().max_keycode);
        let map = self.x.get_keyboard_mapping(first, last - first + 1).unwrap().reply().unwrap();
        let keys = map.keysyms.chunks(map.keysyms_per_keycode.into());
        keys.map(|keysyms| keysyms.iter().copied().filter(|keysym| *keysym != 0).collect()).collect()
    }

    pub fn snapshot(&self) -> Snapshot {
        let pointer = self.x.query_pointer(self.root).unwrap().reply().unwrap();
        let keys = self.x.query_keymap().unwrap().reply().unwrap().keys;
        let keyboard = self.x.xkb_get_state(xkb::ID::USE_CORE_KBD.into()).unwrap().reply().unwrap();
        Snapshot {
            active: self.active(),
            focus: self.x.get_input_focus().unwrap().reply().unwrap().focus,
            pointer: (pointer.root_x, pointer.root_y),
            stacking: self.numbers(self.root, "_NET_CLIENT_LIST_STACKING"),
            keys_down: (0..=255).filter(|code: &u8| keys[usize::from(code / 8)] & 1 << (code % 8) != 0).collect(),
            buttons_down: (1..=5).filter(|button| u16::from(pointer.mask) & 0x80 << button != 0).collect(),
            keymap: BuildHasherDefault::<DefaultHasher>::new().hash_one(self.keysyms()),
            group: keyboard.locked_group.into(),
            locks: keyboard.locked_mods.into(),
        }
    }

    /// Bottom to top.
    pub fn windows(&self) -> Vec<XWindow> {
        let describe = |id| {
            let size = self.x.get_geometry(id).unwrap().reply().ok()?;
            let place = self.x.translate_coordinates(id, self.root, 0, 0).unwrap().reply().ok()?;
            let titles = ["_NET_WM_NAME", "WM_NAME"].map(|name| self.property(id, name));
            let title = String::from_utf8_lossy(&titles[usize::from(titles[0].is_empty())]).into_owned();
            let bounds = [place.dst_x.into(), place.dst_y.into(), size.width.into(), size.height.into()];
            Some(XWindow { id, title, pid: self.numbers(id, "_NET_WM_PID").first().copied().unwrap_or(0), bounds })
        };
        self.numbers(self.root, "_NET_CLIENT_LIST_STACKING").into_iter().filter_map(describe).collect()
    }

    /// Waits for a window with these words in its title, and gives the topmost.
    #[track_caller]
    pub fn window(&self, title: &str) -> XWindow {
        poll(|| {
            let windows = self.windows();
            let found = windows.iter().rfind(|window| window.title.contains(title));
            found.cloned().ok_or_else(|| format!("a window {title:?} among {windows:?}"))
        })
    }

    /// Asks the window manager to raise and focus a window, as a taskbar does, without waiting.
    pub fn request_focus(&self, window: u32) {
        let message = ClientMessageEvent::new(32, window, self.atom("_NET_ACTIVE_WINDOW"), [2, 0, 0, 0, 0]);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.x.send_event(false, self.root, mask, message).unwrap().check().unwrap();
    }

    #[track_caller]
    pub fn focus(&self, window: u32) {
        self.request_focus(window);
        until_eq(|| self.active(), window);
    }

    /// Has the window manager keep a window over all others.
    #[track_caller]
    pub fn keep_above(&self, window: u32) {
        let above = self.atom("_NET_WM_STATE_ABOVE");
        let message = ClientMessageEvent::new(32, window, self.atom("_NET_WM_STATE"), [1, above, 0, 2, 0]);
        self.x.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, message).unwrap();
        crate::until("it to be kept above", || self.numbers(window, "_NET_WM_STATE").contains(&above));
    }

    /// Sets what [`Snapshot`] has as `locks` and `group`.
    pub fn lock_keyboard(&self, locks: u16, group: u8) {
        let (device, all, none) = (xkb::ID::USE_CORE_KBD.into(), 0xff_u16.into(), 0_u16.into());
        let request = self.x.xkb_latch_lock_state(device, all, locks.into(), true, group.into(), none, false, 0);
        request.unwrap().check().unwrap();
    }

    /// How many windows, pixmaps and the like all clients hold together.
    pub fn resources(&self) -> u32 {
        let clients = self.x.res_query_clients().unwrap().reply().unwrap().clients;
        let held = clients
            .iter()
            .filter_map(|client| self.x.res_query_client_resources(client.resource_base).ok()?.reply().ok());
        held.flat_map(|held| held.types).map(|kind| kind.count).sum()
    }
}
