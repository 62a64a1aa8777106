//! The calls into macOS. What they keep (observers, the event tap, the keeper) belongs to the process, so it is static.

mod apps;
mod capture;
mod completion;
mod element;
mod focus;
mod host;
mod input;
mod keeper;
mod layout;
mod pasteboard;
mod permissions;
mod post;
mod private;
mod process;
mod server;
mod signals;
mod spaces;
mod tap;
mod tree;
mod windows;
mod witness;

use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{Arc, Once};
use std::time::Duration;

use deskhand_core::{Backend, Capabilities, Code, Deadline, Desktop, Error, Events, Platform, Result};
use objc2::MainThreadMarker;
use objc2::runtime::AnyObject;
use objc2_app_kit::{NSApplication, NSApplicationActivationPolicy};
use objc2_foundation::{NSActivityOptions, NSDictionary, NSProcessInfo, NSUserDefaults, ns_string};

use crate::grants::Grant;

/// Implements every trait of the seam.
struct Mac;

/// AppKit starts only in a process that drives the desktop, and not in each client of the daemon.
static APPKIT_WANTED: Once = Once::new();

/// Runs `main` on a thread of its own and keeps the main thread for AppKit, or runs the helper process that the first
/// argument names.
pub fn run(main: fn() -> ExitCode) -> ExitCode {
    let main_thread = MainThreadMarker::new().expect("`run` is called from `main`");
    match std::env::args_os().nth(1).as_ref().and_then(|mode| mode.to_str()) {
        Some(keeper::MODE) => return keeper::main(),
        Some(pasteboard::LENDER_MODE) => return pasteboard::lender_main(),
        Some("--witness") => return witness::main(main_thread),
        _ => {}
    }
    let work = move || {
        let code = std::panic::catch_unwind(main).unwrap_or(ExitCode::from(101));
        std::process::exit((0..=u8::MAX).find(|number| ExitCode::from(*number) == code).map_or(1, i32::from))
    };
    // As much stack as the main thread has.
    std::thread::Builder::new().stack_size(8 << 20).spawn::<_, ()>(work).expect("a new process can start a thread");
    APPKIT_WANTED.wait();
    // Or AppKit would take our arguments for documents to open.
    let defaults =
        NSDictionary::<_, AnyObject>::from_slices(&[ns_string!("NSTreatUnknownArgumentsAsOpen")], &[ns_string!("NO")]);
    // SAFETY: the dictionary is a property list.
    unsafe { NSUserDefaults::standardUserDefaults().registerDefaults(&defaults) };
    // App Nap would stretch every pause between two events.
    let _awake = NSProcessInfo::processInfo().beginActivityWithOptions_reason(
        NSActivityOptions::UserInitiatedAllowingIdleSystemSleep,
        ns_string!("driving apps"),
    );
    let app = NSApplication::sharedApplication(main_thread);
    app.setActivationPolicy(NSApplicationActivationPolicy::Prohibited);
    app.run();
    ExitCode::FAILURE
}

/// The desktop of the user's login session. Works only under [`run`].
pub fn connect(events: &Arc<Events>) -> Result<Backend> {
    if server::session().is_none() {
        return Err(Code::NoDesktop.because("this process is outside a login session; start it on the Mac's desktop"));
    }
    APPKIT_WANTED.call_once(|| ());
    // Returns once AppKit runs; ScreenCaptureKit aborts a process that has no link to the window server yet.
    let escape = dispatch2::run_on_main(tap::install);
    signals::subscribe(events);
    // Input stays on offer without its grant, so that the error names the grant.
    let capabilities = Capabilities {
        accessibility: permissions::granted(Grant::Accessibility),
        capture: permissions::granted(Grant::ScreenRecording) && capture::supported(),
        covered_capture: capture::supported(),
        background_input: post::can_address(),
        real_input: focus::can_activate(),
        pointer_position: true,
        window_actions: true,
        workspaces: spaces::can_move(),
        clipboard: true,
        escape,
    };
    let lacking = [Grant::Accessibility, Grant::ScreenRecording].map(|grant| permissions::require(grant).err());
    let notice =
        lacking.into_iter().flatten().map(|error| error.message).reduce(|one, other| format!("{one}. {other}"));
    let desktop = Desktop { platform: Platform::MacOs, id: "macos".into(), private: false, capabilities, notice };
    let mac = Arc::new(Mac);
    Ok(Backend {
        desktop,
        windows: mac.clone(),
        tree: mac.clone(),
        input: mac.clone(),
        capture: mac.clone(),
        clipboard: mac.clone(),
        host: mac,
    })
}

/// Polls, for what macOS does in its own time and does not announce.
fn eventually(deadline: Deadline, mut done: impl FnMut() -> bool) -> bool {
    deadline.poll(Duration::from_millis(10), || done().then_some(())).is_some()
}

/// Starts this program as a helper that outlives a signal to our process group, and sees our end as that of its stdin.
fn helper(mode: &str) -> std::io::Result<Child> {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(mode).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
}

fn helper_failed(error: std::io::Error) -> Error {
    Code::Internal.because(format!("deskhand's helper process failed ({error}); try again"))
}
