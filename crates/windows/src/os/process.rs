//! Facts about processes: their program, integrity level and session.

use windows::Win32::Foundation::HANDLE;
use windows::Win32::Security::*;
use windows::Win32::System::RemoteDesktop::ProcessIdToSessionId;
use windows::Win32::System::Threading::*;
use windows_core::{Owned, PWSTR};

use super::from_wide;

fn open(pid: u32) -> Option<Owned<HANDLE>> {
    // SAFETY: the new handle is ours to close.
    unsafe { Some(Owned::new(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, pid).ok()?)) }
}

pub fn program(pid: u32) -> Option<String> {
    let (mut path, mut length) = ([0; 1024], 1024);
    // SAFETY: `length` is the buffer's.
    unsafe { QueryFullProcessImageNameW(*open(pid)?, PROCESS_NAME_WIN32, PWSTR(path.as_mut_ptr()), &mut length) }
        .ok()?;
    Some(from_wide(&path))
}

fn integrity(pid: u32) -> Option<u32> {
    let (mut token, mut label, mut length) = (Owned::<HANDLE>::default(), [0usize; 16], 0);
    // SAFETY: `label` is aligned for, and larger than, a label and the SID that it points to.
    unsafe {
        OpenProcessToken(*open(pid)?, TOKEN_QUERY, &mut *token).ok()?;
        let size = size_of_val(&label) as u32;
        GetTokenInformation(*token, TokenIntegrityLevel, Some(label.as_mut_ptr().cast()), size, &mut length).ok()?;
        let sid = (*label.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
        Some(*GetSidSubAuthority(sid, u32::from(*GetSidSubAuthorityCount(sid)).checked_sub(1)?))
    }
}

/// Windows drops our input to such a process without a word.
pub fn is_above_us(pid: u32) -> Option<bool> {
    Some(integrity(pid)? > integrity(std::process::id())?)
}

pub fn is_elevated() -> bool {
    integrity(std::process::id()) >= Some(0x3000)
}

pub fn session() -> u32 {
    let mut session = 0;
    // SAFETY: `session` outlives the call.
    let _ = unsafe { ProcessIdToSessionId(std::process::id(), &mut session) };
    session
}
