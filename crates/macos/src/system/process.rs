//! Facts about processes.

/// The program that a process runs.
pub fn program(pid: u32) -> Option<std::path::PathBuf> {
    let mut path = [0_u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the size is that of the buffer.
    let length = unsafe { libc::proc_pidpath(pid.cast_signed(), path.as_mut_ptr().cast(), path.len() as u32) };
    (length > 0).then(|| String::from_utf8_lossy(&path[..length as usize]).into_owned().into())
}

/// When a process started. With its id, that names it for good.
pub fn started(pid: u32) -> Option<(u64, u64)> {
    let mut info = std::mem::MaybeUninit::<libc::proc_bsdinfo>::zeroed();
    let size = size_of_val(&info) as i32;
    // SAFETY: the buffer is the structure that this flavour fills, and all zeroes are a valid one.
    let (filled, info) = unsafe {
        (
            libc::proc_pidinfo(pid.cast_signed(), libc::PROC_PIDTBSDINFO, 0, info.as_mut_ptr().cast(), size),
            info.assume_init(),
        )
    };
    (filled == size).then_some((info.pbi_start_tvsec, info.pbi_start_tvusec))
}

pub fn is_running(pid: u32) -> bool {
    started(pid).is_some() || program(pid).is_some()
}
