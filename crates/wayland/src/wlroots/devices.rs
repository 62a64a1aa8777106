//! A virtual pointer, and a virtual keyboard whose keymap is our own, so that the person's layout does not matter.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use deskhand_core::{Deadline, Result};
use parking_lot::Mutex;
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::WEnum;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::ZwlrForeignToplevelHandleV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;
use xkeysym::Keysym;

use super::toplevels::{self, Handles, Toplevel};
use crate::device::{Device, Event, Keyboard, NAMED_KEYS};
use crate::layout::{Keymap, US_ROWS};
use crate::link::{Link, ignore, inbox, lost};
use crate::shell::Surface;

/// Each modifier's key, name and bit.
const MODIFIERS: [(u32, &str, u32); 5] =
    [(42, "Shift", 1), (29, "Control", 4), (56, "Mod1", 8), (125, "Mod4", 64), (100, "Mod5", 128)];

/// Characters beyond ASCII go on the third and fourth levels of the 47 letter keys.
const SPARE: usize = 94;

fn keymap_text(extra: &[char]) -> String {
    let hex = |character| format!("{:#x}", Keysym::from_char(character).raw());
    let mut extra = extra.chunks(2);
    let letters = US_ROWS.iter().flat_map(|(first, plain, shifted)| (*first..).zip(plain.chars().zip(shifted.chars())));
    let letters = letters.map(|(code, (plain, shifted))| match extra.next() {
        Some(pair) => (code, [plain, shifted, pair[0], pair[pair.len() - 1]].map(hex).join(", ")),
        None => (code, [plain, shifted].map(hex).join(", ")),
    });
    // Each key sits where a PC has it, since Chromium and XWayland go by the place as well as by the keysym.
    let named = NAMED_KEYS.map(|(_, code, keysym)| match keysym {
        Keysym::Tab => (code, "Tab, ISO_Left_Tab".into()),
        _ => (code, format!("{:#x}", keysym.raw())),
    });
    let named = named.into_iter().chain([(100, "ISO_Level3_Shift".into())]);
    let functions =
        (59..69).chain([87, 88]).chain(183..195).zip(1..).map(|(code, number)| (code, format!("F{number}")));
    let (mut codes, mut symbols) = (String::new(), String::new());
    for (code, keysyms) in letters.chain(named).chain(functions) {
        codes += &format!("<K{code}> = {};\n", code + 8);
        symbols += &format!("key <K{code}> {{ [ {keysyms} ] }};\n");
    }
    symbols.extend(MODIFIERS.map(|(code, name, _)| format!("modifier_map {name} {{ <K{code}> }};\n")));
    format!(
        "xkb_keymap {{ xkb_keycodes \"deskhand\" {{ minimum = 8; maximum = 255;\n{codes} }};\n\
         xkb_types {{ include \"complete\" }}; xkb_compat {{ include \"complete\" }};\n\
         xkb_symbols \"deskhand\" {{\n{symbols} }}; }};\n\0"
    )
}

struct Plugged {
    keyboard: ZwpVirtualKeyboardV1,
    pointer: ZwlrVirtualPointerV1,
    keymap: Arc<Keymap>,
    extra: Vec<char>,
    modifiers: u32,
}

impl Plugged {
    fn load_keymap(&mut self) -> std::io::Result<()> {
        let text = keymap_text(&self.extra);
        let mut file = File::from(memfd_create("deskhand-keymap", MemfdFlags::CLOEXEC)?);
        file.write_all(text.as_bytes())?;
        self.keyboard.keymap(1, file.as_fd(), text.len() as u32);
        self.keyboard.modifiers(self.modifiers, 0, 0, 0);
        self.keymap = Arc::new(Keymap::parse(&text));
        Ok(())
    }
}

pub struct Virtual {
    link: Arc<Link>,
    seat: WlSeat,
    keyboards: ZwpVirtualKeyboardManagerV1,
    pointers: ZwlrVirtualPointerManagerV1,
    plugged: Mutex<Option<Plugged>>,
    toplevels: OnceLock<Option<Handles>>,
    pinned: Mutex<Option<ZwlrForeignToplevelHandleV1>>,
    /// When apps can be taken to listen to the devices.
    heard: Deadline,
}

impl Virtual {
    pub fn new(link: &Arc<Link>, deadline: Deadline) -> Option<Self> {
        let (on_seat, told) = inbox();
        let (seat, keyboards, pointers) = (link.bind(5, on_seat)?, link.bind(1, ignore())?, link.bind(1, ignore())?);
        link.roundtrip(deadline).ok()?;
        let equipped = told.try_iter().any(|event| {
            matches!(event, wl_seat::Event::Capabilities { capabilities: WEnum::Value(has) }
                if has.contains(Capability::Keyboard | Capability::Pointer))
        });
        // On a seat without devices, apps start to listen once ours appear, and nothing tells when they have.
        let heard = Deadline::after(Duration::from_millis(if equipped { 0 } else { 300 }));
        let devices = Self {
            link: link.clone(),
            seat,
            keyboards,
            pointers,
            plugged: Mutex::new(None),
            toplevels: OnceLock::new(),
            pinned: Mutex::default(),
            heard,
        };
        if !equipped {
            devices.with(|_| link.flush()).ok()?;
        }
        Some(devices)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Plugged) -> Result<T>) -> Result<T> {
        let mut plugged = self.plugged.lock();
        if let Some(plugged) = &mut *plugged {
            return work(plugged);
        }
        let keyboard = self.keyboards.create_virtual_keyboard(&self.seat, &self.link.queue, ignore());
        let pointer = self.pointers.create_virtual_pointer(Some(&self.seat), &self.link.queue, ignore());
        let mut new = Plugged { keyboard, pointer, keymap: Arc::default(), extra: Vec::new(), modifiers: 0 };
        new.load_keymap().map_err(lost)?;
        work(plugged.insert(new))
    }
}

impl Device for Virtual {
    fn open(&self, _deadline: Deadline) -> Result<()> {
        std::thread::sleep(self.heard.left());
        Ok(())
    }

    fn pin(&self, surface: &Surface, deadline: Deadline) -> Option<Arc<AtomicBool>> {
        let toplevels = self.toplevels.get_or_init(|| toplevels::follow(&self.link, &Arc::default()));
        let mut toplevels =
            toplevels.as_ref().filter(|_| self.link.roundtrip(deadline).is_ok()).map(|known| known.lock());
        let same = |known: &&mut Toplevel| known.surface.focused && known.surface.class == surface.class;
        let (focused, slipped) =
            (toplevels.iter_mut().flat_map(|known| known.iter_mut()).find(same), Arc::<AtomicBool>::default());
        *self.pinned.lock() = focused.map(|focused| {
            focused.slipped = slipped.clone();
            focused.handle.clone()
        });
        self.pinned.lock().is_some().then_some(slipped)
    }

    fn send(&self, events: &[Event], deadline: Deadline) -> Result<()> {
        let time = crate::activity::clock().as_millis() as u32;
        self.with(|Plugged { keyboard, pointer, modifiers, .. }| {
            for event in events {
                match *event {
                    Event::Pinned(_) => {
                        self.pinned.lock().iter().for_each(|window| window.activate(&self.seat));
                        continue;
                    }
                    Event::Key(code, down) => {
                        keyboard.key(time, code, down.into());
                        if let Some((.., bit)) = MODIFIERS.iter().find(|(key, ..)| *key == code) {
                            *modifiers = if down { *modifiers | bit } else { *modifiers & !bit };
                            keyboard.modifiers(*modifiers, 0, 0, 0);
                        }
                        continue;
                    }
                    Event::Move(point) => {
                        let all = crate::outputs::extent(&self.link, deadline)?;
                        // In quarters, and a quarter in: the compositor's rounding must not reach the pixel before.
                        let quarters = |units: i32| units.max(0) as u32 * 4;
                        let (x, y) = (quarters(point.x - all.x) + 1, quarters(point.y - all.y) + 1);
                        pointer.motion_absolute(time, x, y, quarters(all.width), quarters(all.height));
                    }
                    Event::Button(code, down) => {
                        pointer.button(time, code, if down { ButtonState::Pressed } else { ButtonState::Released })
                    }
                    Event::Notch(dx, dy) => {
                        let axis = if dx == 0 { Axis::VerticalScroll } else { Axis::HorizontalScroll };
                        pointer.axis_discrete(time, axis, f64::from(15 * (dx + dy)), dx + dy);
                        pointer.axis_source(AxisSource::Wheel);
                    }
                }
                pointer.frame();
            }
            self.link.roundtrip(deadline)
        })
    }

    fn keyboard(&self, text: &str, _deadline: Deadline) -> Result<Keyboard> {
        self.with(|plugged| {
            let mut new = beyond_ascii(text);
            new.retain(|character| !plugged.extra.contains(character));
            if !new.is_empty() {
                plugged.extra.extend(new);
                if plugged.extra.len() > SPARE {
                    plugged.extra = beyond_ascii(text);
                }
                plugged.load_keymap().map_err(lost)?;
            }
            Ok(Keyboard { keymap: plugged.keymap.clone(), group: 0, exact: true })
        })
    }

    /// An app under XWayland reads the keymap when it handles a key, so no key may change its meaning within a text.
    fn can_type(&self, text: &str, deadline: Deadline) -> bool {
        beyond_ascii(text).len() <= SPARE && self.keyboard(text, deadline).is_ok()
    }
}

fn beyond_ascii(text: &str) -> Vec<char> {
    text.chars()
        .filter(|character| !character.is_ascii())
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}
