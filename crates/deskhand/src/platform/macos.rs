//! The desktop of this Mac's login session.

use deskhand_core::Code;
use deskhand_engine::Connect;
pub use deskhand_macos::run;

pub fn connector(desktop: Option<&str>) -> Connect {
    if desktop.is_none() {
        return Box::new(deskhand_macos::connect);
    }
    Box::new(|_| Err(Code::Unsupported.because("macOS has no private desktops; leave out --desktop")))
}
