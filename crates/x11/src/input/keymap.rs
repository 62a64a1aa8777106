//! Which key, with which modifiers and in which layout, gives a keysym.

use std::borrow::Cow;

use deskhand_core::keys::{Key, Named};
use serde::{Deserialize, Serialize};
use x11rb::connection::{Connection as _, RequestConnection as _};
use x11rb::protocol::xkb::{
    ConnectionExt as _, GetStateReply, ID, KeySymMap, KeyType, MapPart, SetKeyType, SetMapAux, SetMapRequest,
};
use x11rb::protocol::xproto::ModMask;
use xkeysym::{Keysym, key};

use crate::fault::Result;
use crate::server::Server;

pub const SHIFT: u16 = 1;
const LOCK: u16 = 2;
/// From here on keycodes are not those of a PC keyboard, and mean the same in every layout. Spare ones are among them.
const FIRST_EXTRA: u8 = 136;
/// The number that XKB fixes for the type of key on which Shift alone chooses the level.
const TWO_LEVEL: u8 = 1;

pub fn core_keyboard() -> u16 {
    ID::USE_CORE_KBD.into()
}

pub fn state(server: &Server) -> Result<GetStateReply> {
    Ok(server.x.xkb_get_state(core_keyboard())?.reply()?)
}

/// The parts of the keyboard's state that change what a key types.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Locks {
    pub modifiers: u16,
    pub group: u8,
}

impl Locks {
    pub fn of(state: &GetStateReply) -> Self {
        Self { modifiers: state.locked_mods.into(), group: state.locked_group.into() }
    }

    pub fn set(self, server: &Server) -> Result<()> {
        let (all, none) = (ModMask::from(0xff_u16), ModMask::from(0_u16));
        server.x.xkb_latch_lock_state(
            core_keyboard(),
            all,
            self.modifiers.into(),
            true,
            self.group.into(),
            none,
            false,
            0,
        )?;
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub code: u8,
    /// Shift and AltGr, as far as the keysym needs them.
    pub modifiers: u16,
    pub group: u8,
}

pub struct Keymap {
    types: Vec<KeyType>,
    keys: Vec<(u8, KeySymMap)>,
    /// The modifiers that each keycode sets.
    modifiers: [u16; 256],
    /// The keys that choose a level, Shift and AltGr, each with its modifier.
    pub level_keys: Vec<(u8, u16)>,
}

impl Keymap {
    pub fn read(server: &Server, device: u16) -> Result<Self> {
        let parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
        let (no_parts, no_modifiers) = (0_u16.into(), 0_u16.into());
        let asked =
            server.x.xkb_get_map(device, parts, no_parts, 0, 0, 0, 0, 0, 0, 0, 0, no_modifiers, 0, 0, 0, 0, 0, 0)?;
        let reply = asked.reply()?;
        let mut modifiers = [0; 256];
        for key in reply.map.modmap_rtrn.unwrap_or_default() {
            modifiers[usize::from(key.keycode)] = key.mods.into();
        }
        let keys: Vec<_> = (reply.first_key_sym..=u8::MAX).zip(reply.map.syms_rtrn.unwrap_or_default()).collect();
        let level_key = |keysym| {
            let mut found = keys.iter().filter(|(_, key)| key.syms.first() == Some(&keysym));
            found.find_map(|(code, _)| Some((*code, modifiers[usize::from(*code)])).filter(|(_, mask)| *mask != 0))
        };
        let level_keys = [key::Shift_L, key::ISO_Level3_Shift].into_iter().filter_map(level_key).collect();
        Ok(Self { types: reply.map.types_rtrn.unwrap_or_default(), keys, modifiers, level_keys })
    }

    pub fn modifiers_of(&self, code: u8) -> u16 {
        self.modifiers[usize::from(code)]
    }

    /// The locks under which `press` types its keysym: without Caps Lock or a locked level, and in its layout.
    pub fn locks_for(&self, press: Press, found: Locks) -> Locks {
        let levels = self.level_keys.iter().fold(SHIFT | LOCK, |all, (_, mask)| all | mask);
        Locks { modifiers: found.modifiers & !levels, group: press.group }
    }

    /// The simplest way to type `keysym`, in the `active` layout if that has it.
    pub fn find(&self, keysym: u32, active: u8) -> Option<Press> {
        let level3 = self.level_keys.iter().map(|(_, mask)| *mask).find(|mask| *mask != SHIFT);
        let levels = [Some(0), Some(SHIFT), level3, level3.map(|mask| mask | SHIFT)];
        let groups = std::iter::once(active).chain((0..4).filter(|group| *group != active));
        // Another process may have bound a character to an extra key, and take it back at any moment.
        let is_function = keysym >> 8 == 0xff;
        let holds = |(code, key): &&(u8, KeySymMap)| (*code < FIRST_EXTRA || is_function) && key.syms.contains(&keysym);
        let holders: Vec<_> = self.keys.iter().filter(holds).collect();
        let mut ways = groups.flat_map(|group| levels.into_iter().flatten().map(move |modifiers| (group, modifiers)));
        ways.find_map(|(group, modifiers)| {
            let (code, _) = holders.iter().find(|(_, key)| self.keysym(key, group, modifiers) == Some(keysym))?;
            Some(Press { code: *code, modifiers, group })
        })
    }

    fn keysym(&self, key: &KeySymMap, group: u8, modifiers: u16) -> Option<u32> {
        const CLAMP: u8 = 0x40;
        const REDIRECT: u8 = 0x80;
        let groups = key.group_info & 0xf;
        let group = usize::from(match key.group_info & (CLAMP | REDIRECT) {
            _ if group < groups => group,
            CLAMP => groups.checked_sub(1)?,
            REDIRECT => Some(key.group_info >> 4 & 3).filter(|group| *group < groups).unwrap_or(0),
            _ => group.checked_rem(groups)?,
        });
        let kind = self.types.get(usize::from(*key.kt_index.get(group)?))?;
        let counted = modifiers & u16::from(kind.mods_mask);
        let entry = kind.map.iter().find(|entry| entry.active && u16::from(entry.mods_mask) == counted);
        key.syms.get(group * usize::from(key.width) + entry.map_or(0, |entry| usize::from(entry.level))).copied()
    }

    /// Keycodes without any meaning.
    pub fn spare(&self) -> impl Iterator<Item = u8> {
        let unused = |(code, key): &&(u8, KeySymMap)| {
            *code >= FIRST_EXTRA && self.modifiers_of(*code) == 0 && key.syms.iter().all(|keysym| *keysym == 0)
        };
        self.keys.iter().filter(unused).map(|(code, _)| *code)
    }

    /// The keycodes that give `keysym` when pressed alone.
    pub fn codes(&self, keysym: u32) -> impl Iterator<Item = u8> {
        self.keys.iter().filter(move |(_, key)| key.syms.first() == Some(&keysym)).map(|(code, _)| *code)
    }

    pub fn has(&self, binding: Binding) -> bool {
        self.keys.iter().any(|(code, key)| *code == binding.code && key.syms.starts_with(&binding.keysyms))
    }

    /// Gives each keycode its keysyms, or none. This must be the keymap as it is now, under a server grab.
    ///
    /// It takes one request, always for the same range of keys. Openbox spends 50 ms on each change, and Xlib loses
    /// a change to other keys that comes while it is fetching the one before.
    pub fn change(&self, server: &Server, changes: &[(u8, Option<[u32; 2]>)]) -> Result<()> {
        let changed = |(code, key): &(u8, KeySymMap)| match changes.iter().find(|change| change.0 == *code) {
            Some((_, Some(syms))) => {
                KeySymMap { kt_index: [TWO_LEVEL, 0, 0, 0], group_info: 1, width: 2, syms: syms.into() }
            }
            Some((_, None)) => KeySymMap::default(),
            None => key.clone(),
        };
        let keys: Vec<_> = self.keys.iter().filter(|(code, _)| *code >= FIRST_EXTRA).map(changed).collect();
        // Older servers take keysyms only along with a type, so the first is restated as XKB fixes it.
        let one_level = SetKeyType { num_levels: 1, ..SetKeyType::default() };
        let setup = server.x.setup();
        let request = SetMapRequest {
            device_spec: core_keyboard(),
            min_key_code: setup.min_keycode,
            max_key_code: setup.max_keycode,
            first_key_sym: FIRST_EXTRA,
            n_key_syms: keys.len() as u8,
            total_syms: keys.iter().map(|key| key.syms.len() as u16).sum(),
            values: Cow::Owned(SetMapAux::new().types(vec![one_level]).syms(keys)),
            flags: Default::default(),
            first_type: 0,
            n_types: 1,
            first_key_action: 0,
            n_key_actions: 0,
            total_actions: 0,
            first_key_behavior: 0,
            n_key_behaviors: 0,
            total_key_behaviors: 0,
            first_key_explicit: 0,
            n_key_explicit: 0,
            total_key_explicit: 0,
            first_mod_map_key: 0,
            n_mod_map_keys: 0,
            total_mod_map_keys: 0,
            first_v_mod_map_key: 0,
            n_v_mod_map_keys: 0,
            total_v_mod_map_keys: 0,
            virtual_mods: Default::default(),
        };
        Ok(server.x.send_trait_request_without_reply(request)?.check()?)
    }
}

/// What a spare keycode has been made to type, without Shift and with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub code: u8,
    pub keysyms: [u32; 2],
}

pub fn character_keysym(character: char) -> u32 {
    let keysym = Keysym::from_char(character);
    // Toolkits disagree on what the old keysyms of technical and publishing signs stand for.
    let disputed = (0x800..0xc00).contains(&keysym.raw()) || keysym.key_char() != Some(character);
    if disputed { 0x0100_0000 | u32::from(character) } else { keysym.raw() }
}

pub fn keysym(key: Key) -> u32 {
    let named = match key {
        Key::Char(character) => return character_keysym(character),
        Key::Function(number) => return key::F1 + u32::from(number) - 1,
        Key::Named(named) => named,
    };
    match named {
        Named::Control | Named::Command => key::Control_L,
        Named::Shift => key::Shift_L,
        Named::Alt => key::Alt_L,
        Named::Super => key::Super_L,
        Named::Return => key::Return,
        Named::Tab => key::Tab,
        Named::Escape => key::Escape,
        Named::Backspace => key::BackSpace,
        Named::Delete => key::Delete,
        Named::Insert => key::Insert,
        Named::Home => key::Home,
        Named::End => key::End,
        Named::PageUp => key::Prior,
        Named::PageDown => key::Next,
        Named::Up => key::Up,
        Named::Down => key::Down,
        Named::Left => key::Left,
        Named::Right => key::Right,
        Named::Menu => key::Menu,
        Named::CapsLock => key::Caps_Lock,
        Named::NumLock => key::Num_Lock,
        Named::ScrollLock => key::Scroll_Lock,
        Named::Print => key::Print,
        Named::Pause => key::Pause,
    }
}
