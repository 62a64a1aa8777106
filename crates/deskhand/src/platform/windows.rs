//! The desktop of this Windows session.

use std::process::ExitCode;

pub use deskhand_windows::connect;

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
