//! The desktop of this Windows session.

use std::process::ExitCode;

use deskhand_core::Code;
use deskhand_engine::Connect;

pub fn run(main: fn() -> ExitCode) -> ExitCode {
    deskhand_windows::serve_if_asked();
    if std::env::args_os().nth(1).is_some_and(|mode| mode == "--witness") {
        deskhand_windows::witness();
    }
    // Wine shows a menu to no process but its own, so the tests of menus need the window in this one.
    #[cfg(debug_assertions)]
    if std::env::var_os("DESKHAND_TEST_WITNESS").is_some() {
        std::thread::spawn(|| deskhand_windows::show_witness(|line| eprintln!("{line}")));
    }
    main()
}

pub fn connector(desktop: Option<&str>) -> Connect {
    if desktop.is_none() {
        return Box::new(deskhand_windows::connect);
    }
    Box::new(|_| Err(Code::Unsupported.because("Windows has no private desktops; leave out --desktop")))
}
