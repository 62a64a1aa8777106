//! The clipboard. A loan is made by a guard process, which puts every earlier format back.

use std::io::Write;
use std::time::Duration;

use deskhand_core::{Clipboard, ClipboardFormat, Code, Deadline, Loan, Result};
use windows::Win32::Foundation::{HANDLE, HGLOBAL, HWND};
use windows::Win32::Graphics::Gdi::{GetEnhMetaFileBits, HENHMETAFILE, SetEnhMetaFileBits};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::{HSTRING, Owned, w};

use super::guard::{self, Guard};
use super::hwnd::Hwnd;
use super::{Session, failed, from_wide, to_wide, worker};
use crate::{formats, lines};

const UNICODE_TEXT: u32 = 13;
const METAFILE: u32 = 14;
/// Password managers set it, and the clipboard's history and cloud sync honour it.
const PRIVATE: &str = "ExcludeClipboardContentFromMonitorProcessing";

type Content = Vec<(u32, Vec<u8>)>;

fn format(name: &str) -> u32 {
    // SAFETY: the name outlives the call.
    unsafe { RegisterClipboardFormatW(&HSTRING::from(name)) }
}

fn text(text: &str) -> (u32, Vec<u8>) {
    (UNICODE_TEXT, to_wide(&lines::native_lines(text)).into_iter().flat_map(u16::to_le_bytes).collect())
}

/// The open clipboard, with the window that writing needs as its owner.
struct Open(HWND);

impl Open {
    fn new(deadline: Deadline) -> Result<Self> {
        let (extra, style) = Default::default();
        // SAFETY: a message-only window of a system class, which `drop` destroys on this thread.
        let owner = unsafe {
            CreateWindowExW(extra, w!("Static"), None, style, 0, 0, 0, 0, Some(HWND_MESSAGE), None, None, None)
        };
        let open = Self(owner.map_err(failed)?);
        // SAFETY: plain values.
        worker::poll(deadline.within(Duration::from_secs(1)), || unsafe { OpenClipboard(Some(open.0)) }.ok())
            .ok_or_else(|| Code::AppNotResponding.because("another app keeps the clipboard open; try again"))?;
        Ok(open)
    }

    fn formats(&self) -> Vec<u32> {
        // SAFETY: plain values.
        let after = |format: &u32| Some(unsafe { EnumClipboardFormats(*format) }).filter(|&next| next != 0);
        std::iter::successors(after(&0), after).collect()
    }

    fn get(&self, format: u32) -> Option<Vec<u8>> {
        // These hold GDI or private handles. Windows makes bitmaps and palettes anew from the DIB formats.
        if matches!(format, 2 | 3 | 9 | 0x80..=0x8E | 0x200..=0x3FF) {
            return None;
        }
        // SAFETY: the other formats hold a metafile or global memory, valid while the clipboard is open.
        unsafe {
            let handle = GetClipboardData(format).ok()?;
            if format == METAFILE {
                let mut bytes = vec![0; GetEnhMetaFileBits(HENHMETAFILE(handle.0), None) as usize];
                GetEnhMetaFileBits(HENHMETAFILE(handle.0), Some(&mut bytes));
                return Some(bytes);
            }
            let memory = HGLOBAL(handle.0);
            let start = std::ptr::NonNull::new(GlobalLock(memory))?;
            let bytes = std::slice::from_raw_parts(start.as_ptr().cast(), GlobalSize(memory)).to_vec();
            let _ = GlobalUnlock(memory);
            Some(bytes)
        }
    }

    fn replace(&self, content: &Content) -> windows_core::Result<()> {
        // SAFETY: each block is at least as large as what is copied into it, and is the clipboard's once it is set.
        unsafe {
            EmptyClipboard()?;
            for (format, bytes) in content {
                if *format == METAFILE {
                    SetClipboardData(*format, Some(HANDLE(SetEnhMetaFileBits(bytes).0)))?;
                    continue;
                }
                let memory = Owned::new(GlobalAlloc(GHND, bytes.len().max(1))?);
                std::ptr::copy_nonoverlapping(bytes.as_ptr(), GlobalLock(*memory).cast(), bytes.len());
                let _ = GlobalUnlock(*memory);
                SetClipboardData(*format, Some(HANDLE(memory.0)))?;
                std::mem::forget(memory);
            }
        }
        Ok(())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: both were made on this thread.
        let _ = unsafe { (CloseClipboard(), DestroyWindow(self.0)) };
    }
}

/// The guard's side: offers what the first line holds until the lines end.
pub fn lend(lines: &mut impl Iterator<Item = String>) {
    let Some(Ok((plain, html))) = lines.next().map(|line| serde_json::from_str::<(String, Option<String>)>(&line))
    else {
        return;
    };
    // Tells our loan from whatever the user copies later.
    let mark = (format("deskhand loan"), std::process::id().to_le_bytes().to_vec());
    let mut offer = vec![mark.clone(), (format(PRIVATE), vec![0; 4]), text(&plain)];
    offer.extend(html.map(|html| (format("HTML Format"), (formats::clipboard_html(&html) + "\0").into_bytes())));
    let open = || Open::new(Deadline::after(Duration::from_secs(1)));
    let Ok(clipboard) = open() else { return };
    // OLE's formats point at the earlier owner's live object.
    let dead = ["DataObject", "Ole Private Data"].map(format);
    let formats = clipboard.formats().into_iter().filter(|format| !dead.contains(format));
    let earlier: Content = formats.filter_map(|format| Some((format, clipboard.get(format)?))).collect();
    let lent = clipboard.replace(&offer).is_ok();
    drop(clipboard);
    if lent && writeln!(std::io::stdout(), "lent").is_ok() {
        lines.for_each(drop);
    }
    if let Some(clipboard) = (0..5).find_map(|_| open().ok())
        && (!lent || clipboard.get(mark.0).is_some_and(|bytes| bytes.starts_with(&mark.1)))
    {
        let _ = clipboard.replace(&earlier);
    }
}

/// Any call may wait for the clipboard's owner, which can hang.
fn timed<T: Send + 'static>(deadline: Deadline, call: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let hung = || Err(Code::AppNotResponding.because("the app that owns the clipboard does not answer; try again"));
    worker::run(deadline, || false, call).unwrap_or_else(hung)
}

impl Clipboard for Session {
    fn read(&self, deadline: Deadline) -> Result<Option<String>> {
        timed(deadline, move || {
            let (clipboard, secret) = (Open::new(deadline)?, [PRIVATE, "Clipboard Viewer Ignore"].map(format));
            if clipboard.formats().iter().any(|format| secret.contains(format)) {
                return Err(Code::NotAllowed.because("the app that copied this marked it as a secret; paste it unread"));
            }
            let units =
                |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect::<Vec<_>>();
            Ok(clipboard.get(UNICODE_TEXT).map(|bytes| lines::plain_lines(&from_wide(&units(bytes)))))
        })
    }

    fn owner(&self) -> Option<u32> {
        // SAFETY: no arguments.
        Hwnd::new(unsafe { GetClipboardOwner() }.ok()?).map(Hwnd::app_pid).filter(|&pid| pid != 0)
    }

    fn write(&self, written: &str, deadline: Deadline) -> Result<()> {
        let content = if written.is_empty() { Vec::new() } else { vec![text(written)] };
        timed(deadline, move || Open::new(deadline)?.replace(&content).map_err(failed))
    }

    fn borrow(&self, formats: &[ClipboardFormat], deadline: Deadline) -> Result<Box<dyn Loan>> {
        let mut offer = ("", None);
        for format in formats {
            match format {
                ClipboardFormat::Text(text) => offer.0 = text,
                ClipboardFormat::Html(html) => offer.1 = Some(html),
            }
        }
        let line = serde_json::json!(offer).to_string();
        timed(deadline, move || {
            let mut guard = Guard::start(guard::CLIPBOARD)?;
            if !guard.tell(&line) || guard.hear().is_none() {
                return Err(Code::AppNotResponding.because("another app keeps the clipboard open; try again"));
            }
            Ok(Box::new(guard) as Box<dyn Loan>)
        })
    }
}

impl Loan for Guard {
    /// Clipboard managers fetch too, so a fetch would not show that the app has pasted.
    fn fetched(&self, _: Deadline) -> Option<bool> {
        None
    }
}
