use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use windows::Win32::Foundation::*;
use windows::Win32::System::Com::*;
use windows::Win32::System::Ole::{IOleWindow, IOleWindow_Impl};
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::{BOOL, BSTR, GUID, HSTRING, Interface, PCWSTR, Result, implement};

const BOLD: usize = 1;
const TITLE: usize = 2;
const PIN: usize = 3;
/// By child id; 0 is the window's inside.
const PARTS: [(&str, u32); 4] = [
    ("", ROLE_SYSTEM_CLIENT),
    ("Bold", ROLE_SYSTEM_CHECKBUTTON),
    ("Title", ROLE_SYSTEM_TEXT),
    ("PIN", ROLE_SYSTEM_TEXT),
];

#[implement(IAccessible, IOleWindow, Agile = false)]
struct Parts {
    window: usize,
    bold: AtomicBool,
    title: Mutex<String>,
}

fn part(child: &VARIANT) -> Result<usize> {
    // SAFETY: a child id is a 32-bit number.
    Some(unsafe { child.Anonymous.Anonymous.Anonymous.lVal } as usize)
        .filter(|&id| id < PARTS.len())
        .ok_or(E_INVALIDARG.into())
}

macro_rules! missing {
    ($($name:ident($($argument:ty),*) $result:ty;)*) => {
        $(fn $name(&self, $(_: $argument),*) -> Result<$result> { Err(E_NOTIMPL.into()) })*
    };
}

impl IDispatch_Impl for Parts_Impl {
    missing! {
        GetTypeInfoCount() u32;
        GetTypeInfo(u32, u32) ITypeInfo;
        GetIDsOfNames(*const GUID, *const PCWSTR, u32, u32, *mut i32) ();
        Invoke(i32, *const GUID, u32, DISPATCH_FLAGS, *const DISPPARAMS, *mut VARIANT, *mut EXCEPINFO, *mut u32) ();
    }
}

impl IOleWindow_Impl for Parts_Impl {
    missing! { ContextSensitiveHelp(BOOL) (); }

    fn GetWindow(&self) -> Result<HWND> {
        Ok(HWND(self.window as _))
    }
}

impl IAccessible_Impl for Parts_Impl {
    missing! {
        accParent() IDispatch;
        get_accDescription(&VARIANT) BSTR;
        get_accHelp(&VARIANT) BSTR;
        get_accHelpTopic(*mut BSTR, &VARIANT) i32;
        get_accKeyboardShortcut(&VARIANT) BSTR;
        accFocus() VARIANT;
        accSelection() VARIANT;
        accSelect(i32, &VARIANT) ();
        accNavigate(i32, &VARIANT) VARIANT;
        accHitTest(i32, i32) VARIANT;
        put_accName(&VARIANT, &BSTR) ();
    }

    fn accChildCount(&self) -> Result<i32> {
        Ok(PARTS.len() as i32 - 1)
    }

    fn get_accChild(&self, child: &VARIANT) -> Result<IDispatch> {
        part(child).and(Err(S_FALSE.into()))
    }

    fn get_accName(&self, child: &VARIANT) -> Result<BSTR> {
        Ok(PARTS[part(child)?].0.into())
    }

    fn get_accRole(&self, child: &VARIANT) -> Result<VARIANT> {
        Ok((PARTS[part(child)?].1 as i32).into())
    }

    fn get_accValue(&self, child: &VARIANT) -> Result<BSTR> {
        Ok(if part(child)? == PIN { "4711".into() } else { self.title.lock().as_str().into() })
    }

    fn get_accState(&self, child: &VARIANT) -> Result<VARIANT> {
        let (checked, protected) = (0x10, 0x2000_0000);
        Ok([0, checked * i32::from(self.bold.load(Relaxed)), 0, protected][part(child)?].into())
    }

    fn get_accDefaultAction(&self, child: &VARIANT) -> Result<BSTR> {
        Ok(if part(child)? == BOLD { "Toggle" } else { "" }.into())
    }

    fn accLocation(&self, x: *mut i32, y: *mut i32, width: *mut i32, height: *mut i32, child: &VARIANT) -> Result<()> {
        let (mut place, id) = (RECT::default(), part(child)? as i32);
        // SAFETY: COM passes four valid pointers.
        unsafe {
            GetWindowRect(HWND(self.window as _), &mut place)?;
            (*x, *y, *width, *height) =
                (place.left + 10, place.top + 30 + 30 * id, 200, if id == 0 { 150 } else { 20 });
        }
        Ok(())
    }

    fn accDoDefaultAction(&self, child: &VARIANT) -> Result<()> {
        self.bold.fetch_xor(part(child)? == BOLD, Relaxed);
        println!("bold {}", self.bold.load(Relaxed));
        Ok(())
    }

    fn put_accValue(&self, child: &VARIANT, value: &BSTR) -> Result<()> {
        if part(child)? == TITLE {
            *self.title.lock() = String::from_utf16_lossy(value);
            println!("title {}", self.title.lock());
        }
        Ok(())
    }
}

thread_local! {
    static ACCESSIBLE: OnceCell<IAccessible> = const { OnceCell::new() };
}

extern "system" fn on_message(window: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    let parts = || Parts { window: window.0 as usize, bold: false.into(), title: Mutex::default() }.into();
    // SAFETY: passes on what it got.
    ACCESSIBLE.with(|accessible| unsafe {
        if message == WM_GETOBJECT && long.0 as i32 == OBJID_CLIENT.0 {
            return LresultFromObject(&IAccessible::IID, word, accessible.get_or_init(parts));
        }
        let (mut at, mut place) = (POINT::default(), RECT::default());
        if message == WM_LBUTTONDOWN && GetCursorPos(&mut at).and(GetWindowRect(window, &mut place)).is_ok() {
            println!("clicked part {}", (at.y - place.top - 30) / 30);
        }
        DefWindowProcW(window, message, word, long)
    })
}

pub fn show(class: &str) -> Result<()> {
    let (class, mut message) = (HSTRING::from(class), MSG::default());
    // SAFETY: the class name and `message` outlive the calls.
    unsafe {
        CoInitializeEx(None, COINIT_APARTMENTTHREADED).ok()?;
        RegisterClassW(&WNDCLASSW {
            lpszClassName: PCWSTR(class.as_ptr()),
            lpfnWndProc: Some(on_message),
            ..Default::default()
        });
        let style = WS_OVERLAPPEDWINDOW | WS_VISIBLE;
        CreateWindowExW(Default::default(), &class, &class, style, 900, 40, 300, 220, None, None, None, None)?;
        println!("ready");
        while GetMessageW(&mut message, None, 0, 0).0 > 0 {
            DispatchMessageW(&message);
        }
    }
    Ok(())
}
