//! Finding apps: those of the Start menu, programs by name, and what opens a file.

use std::path::Path;

use deskhand_core::{App, Code, Deadline, Result};
use windows::Win32::Foundation::PROPERTYKEY;
use windows::Win32::Storage::FileSystem::SearchPathW;
use windows::Win32::System::Com::*;
use windows::Win32::System::Registry::*;
use windows::Win32::UI::Shell::*;
use windows_core::{GUID, HSTRING, Interface, PWSTR, w};

use super::{from_wide, worker};
use crate::formats;

/// The id of an app that is started by opening its file.
pub const BY_ASSOCIATION: &str = "default";
/// `System.Link.TargetParsingPath`.
const TARGET: PROPERTYKEY = PROPERTYKEY { fmtid: GUID::from_u128(0xb9b4b3fc_2b51_4a42_b5d8_324146afcf25), pid: 2 };

/// The shell wants a single-threaded apartment, and its extensions can hang.
pub fn in_shell<T: Send + 'static>(deadline: Deadline, call: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    worker::run(
        deadline,
        || false,
        || {
            // SAFETY: the thread is new, and `call` has dropped its objects before COM is closed.
            unsafe {
                let started = CoInitializeEx(None, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
                let result = call();
                started.is_ok().then(|| CoUninitialize());
                result
            }
        },
    )
}

fn start_menu() -> windows_core::Result<Vec<App>> {
    // SAFETY: calls on live objects; the strings that they return are ours to free.
    unsafe {
        let take = |text: PWSTR| (String::from_utf16_lossy(text.as_wide()), CoTaskMemFree(Some(text.0.cast()))).0;
        let folder: IShellItem = SHGetKnownFolderItem(&FOLDERID_AppsFolder, KF_FLAG_DEFAULT, None)?;
        let items: IEnumShellItems = folder.BindToHandler(None, &BHID_EnumItems)?;
        let next = || {
            let mut item = [None];
            items.Next(&mut item, None).ok().and(item[0].take())
        };
        let app = |item: IShellItem| {
            let id = take(item.GetDisplayName(SIGDN_PARENTRELATIVEPARSING).ok()?);
            let path =
                item.cast::<IShellItem2>().and_then(|item| item.GetString(&TARGET)).map(take).unwrap_or_default();
            let aliases = formats::aliases(&id, &path);
            Some(App { name: take(item.GetDisplayName(SIGDN_NORMALDISPLAY).ok()?), id, path, aliases })
        };
        Ok(std::iter::from_fn(next).filter_map(app).collect())
    }
}

/// None on a Windows without a Start menu, such as Server Core.
pub fn installed(deadline: Deadline) -> Result<Vec<App>> {
    in_shell(deadline, || start_menu().unwrap_or_default())
        .ok_or_else(|| Code::Timeout.because("Windows did not list the Start menu in time; try again"))
}

fn of_program(path: String) -> App {
    App { id: path.clone(), name: formats::app_name(&path), path, aliases: Vec::new() }
}

/// As the Run box finds it, but never in the current folder.
pub fn program(name: &str) -> Option<App> {
    let (mut path, folders) = ([0u16; 1024], HSTRING::from(std::env::var_os("PATH").unwrap_or_default()));
    let key = format!(r"Software\Microsoft\Windows\CurrentVersion\App Paths\{}.exe", formats::app_name(name));
    // SAFETY: the buffer's size is passed along.
    let found = unsafe {
        (1..1024).contains(&SearchPathW(&folders, &HSTRING::from(name), w!(".exe"), Some(&mut path), None))
            || !name.contains(['\\', '/'])
                && [HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE].into_iter().any(|hive| {
                    let (data, mut size) = (path.as_mut_ptr().cast(), size_of_val(&path) as u32);
                    RegGetValueW(hive, &HSTRING::from(&key), None, RRF_RT_REG_SZ, None, Some(data), Some(&mut size))
                        .is_ok()
                })
    };
    let path = from_wide(&path).trim_matches('"').to_owned();
    (found && formats::is_program(&path)).then(|| of_program(path))
}

pub fn default_for(path: &str) -> Result<App> {
    let none = || Code::NotFound.because(format!("no app is set to open {path:?}; name one with `app`"));
    let kind = if Path::new(path).is_dir() { "Folder" } else { formats::association(path).ok_or_else(none)? };
    let ask = |what| {
        let (mut answer, mut length) = ([0u16; 1024], 1024);
        let flags = ASSOCF_INIT_IGNOREUNKNOWN
            | if kind.starts_with('.') || kind == "Folder" { ASSOCF_NONE } else { ASSOCF_IS_PROTOCOL };
        // SAFETY: `length` is the buffer's.
        let asked = unsafe {
            AssocQueryStringW(flags, what, &HSTRING::from(kind), None, Some(PWSTR(answer.as_mut_ptr())), &mut length)
        };
        Some(from_wide(&answer)).filter(|answer| asked.is_ok() && !answer.is_empty())
    };
    let app = match ask(ASSOCSTR_EXECUTABLE) {
        _ if kind == "Folder" => of_program("explorer.exe".into()),
        // Such a file runs itself, or whatever it points to, so no app could be checked against the policy.
        Some(program) if !formats::is_program(&program) => {
            return Err(Code::InvalidArgument
                .because(format!("{path:?} is a program or a script; name the app that should open it with `app`")));
        }
        Some(program) => of_program(program),
        // A packaged app has no program to show.
        None => {
            let (id, name) = ask(ASSOCSTR_APPID).zip(ask(ASSOCSTR_FRIENDLYAPPNAME)).ok_or_else(none)?;
            App { name, aliases: formats::aliases(&id, ""), ..App::default() }
        }
    };
    Ok(App { id: BY_ASSOCIATION.into(), ..app })
}
