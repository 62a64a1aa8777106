//! Apps, launching, prompts and the lock screen on Linux desktops.
