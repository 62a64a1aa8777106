//! Picks the backend of this system.

use std::process::ExitCode;

use deskhand_core::Code;
use deskhand_engine::Connect;

pub fn connector(_desktop: Option<&str>) -> Connect {
    Box::new(|_| Err(Code::Unsupported.because("there is no backend for this system")))
}

pub fn run(main: fn() -> ExitCode) -> ExitCode {
    main()
}
