//! The user's keyboard layout, from Carbon's text input calls.

use std::ffi::c_ulong;
use std::ptr::NonNull;

use objc2_core_foundation::{CFBoolean, CFData, CFRetained, CFString, CFType};

use crate::keys::{COMMAND, Layout, OPTION, SHIFT};

#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: &'static CFString;
    static kTISPropertyInputSourceType: &'static CFString;
    static kTISPropertyInputSourceIsASCIICapable: &'static CFString;
    static kTISTypeKeyboardLayout: &'static CFType;
    fn TISCopyCurrentKeyboardInputSource() -> Option<NonNull<CFType>>;
    fn TISCopyCurrentKeyboardLayoutInputSource() -> Option<NonNull<CFType>>;
    fn TISGetInputSourceProperty<'a>(source: &'a CFType, key: &CFString) -> Option<&'a CFType>;
    safe fn LMGetKbdType() -> u8;
    safe fn IsSecureEventInputEnabled() -> u8;
    fn UCKeyTranslate(
        layout: *const u8,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard: u32,
        options: u32,
        dead_keys: &mut u32,
        capacity: c_ulong,
        length: &mut c_ulong,
        text: *mut u16,
    ) -> i32;
}

/// Carbon's modifier bits, shifted right by eight as `UCKeyTranslate` takes them.
const CARBON_MODIFIERS: [(u64, u32); 3] = [(COMMAND, 1), (SHIFT, 2), (OPTION, 8)];

/// These calls abort the process on any thread but the main one.
pub fn current() -> Layout {
    dispatch2::run_on_main(|_| {
        // SAFETY: the source is ours to release.
        let source = unsafe { TISCopyCurrentKeyboardLayoutInputSource().map(|source| CFRetained::from_raw(source)) };
        let data = source.as_ref().and_then(|source| {
            // SAFETY: this property is null or data that its source keeps alive.
            unsafe { TISGetInputSourceProperty(source, kTISPropertyUnicodeKeyLayoutData) }?.downcast_ref()
        });
        Layout::new(|code, flags| translate(data?, code, flags))
    })
}

/// An input method, such as Pinyin or Hiragana, is on. It would turn our keys into other text.
pub fn composes() -> bool {
    // SAFETY: this is the main thread, the source is ours to release, and it keeps its properties alive.
    dispatch2::run_on_main(|_| unsafe {
        TISCopyCurrentKeyboardInputSource().map(|source| CFRetained::from_raw(source)).is_some_and(|source| {
            let ascii = TISGetInputSourceProperty(&source, kTISPropertyInputSourceIsASCIICapable);
            TISGetInputSourceProperty(&source, kTISPropertyInputSourceType) != Some(kTISTypeKeyboardLayout)
                && !ascii.and_then(CFType::downcast_ref).is_some_and(CFBoolean::as_bool)
        })
    })
}

/// `None` for a dead key, which types nothing by itself.
fn translate(layout: &CFData, code: u16, flags: u64) -> Option<char> {
    let modifiers = CARBON_MODIFIERS.iter().filter(|(flag, _)| flags & flag != 0).map(|(_, bit)| bit).sum();
    let (key_down, keyboard, mut length, mut text) = (0, LMGetKbdType().into(), 0, [0; 4]);
    // SAFETY: the data is a `UCKeyboardLayout`, and the capacity is that of the buffer.
    let status = unsafe {
        UCKeyTranslate(
            layout.byte_ptr(),
            code,
            key_down,
            modifiers,
            keyboard,
            0,
            &mut 0,
            4,
            &mut length,
            text.as_mut_ptr(),
        )
    };
    char::from_u32(text[0].into()).filter(|character| status == 0 && length == 1 && !character.is_control())
}

/// A password field has the keyboard, so no tap hears keys.
pub fn secure_input() -> bool {
    dispatch2::run_on_main(|_| IsSecureEventInputEnabled() != 0)
}
