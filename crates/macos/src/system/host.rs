//! Installed apps, the lock, and questions to the person.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use deskhand_core::{Answer, App, Check, Code, Deadline, Host, Launch, Result, Sent};
use objc2::rc::{Retained, autoreleasepool};
use objc2_app_kit::{NSWorkspace, NSWorkspaceOpenConfiguration};
use objc2_core_foundation::{
    CFString, CFUserNotification, kCFUserNotificationAlternateResponse, kCFUserNotificationCancelResponse,
    kCFUserNotificationCautionAlertLevel,
};
use objc2_foundation::{NSArray, NSBundle, NSFileManager, NSString, NSURL};

use super::completion::completion;
use super::focus::Spot;
use super::{Mac, capture, eventually, layout, permissions, private, server};
use crate::bundles;
use crate::grants::Grant;

const FOLDERS: [&str; 4] = [
    "/Applications",
    "/System/Applications",
    "/System/Library/CoreServices/Applications",
    "/System/Cryptexes/App/System/Applications",
];
const FINDER: &str = "/System/Library/CoreServices/Finder.app";

/// `path` is an absolute path or a URL.
fn url(path: &str) -> Result<Retained<NSURL>> {
    let text = NSString::from_str(path);
    let url = if path.starts_with('/') { Some(NSURL::fileURLWithPath(&text)) } else { NSURL::URLWithString(&text) };
    url.ok_or_else(|| {
        Code::InvalidArgument.because(format!("{path:?} is no URL; give a whole URL or an absolute path"))
    })
}

fn bundled(path: &Path) -> Option<App> {
    autoreleasepool(|_| {
        let native = NSString::from_str(path.to_str()?);
        let bundle = NSBundle::bundleWithPath(&native)?;
        let info = |key: &str| {
            Some(bundle.objectForInfoDictionaryKey(&NSString::from_str(key))?.downcast::<NSString>().ok()?.to_string())
        };
        let shown = NSFileManager::defaultManager().displayNameAtPath(&native).to_string();
        let file = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
        Some(App {
            id: bundle.bundleIdentifier()?.to_string(),
            name: shown.strip_suffix(".app").unwrap_or(&shown).to_owned(),
            path: native.to_string(),
            aliases: [file, info("CFBundleDisplayName"), info("CFBundleName")].into_iter().flatten().collect(),
        })
    })
}

fn bundled_at(url: Option<Retained<NSURL>>) -> Option<App> {
    bundled(Path::new(&url?.path()?.to_string()))
}

fn open(launch: &Launch, deadline: Deadline) -> Result<Option<u32>> {
    let (workspace, configuration) = (NSWorkspace::sharedWorkspace(), NSWorkspaceOpenConfiguration::configuration());
    configuration.setActivates(launch.activate);
    configuration.setAddsToRecentItems(false);
    let (app, document) = (url(&launch.app.path)?, launch.path.map(url).transpose()?);
    let outcome = completion(deadline, |done| match document {
        Some(document) => {
            let documents = NSArray::from_retained_slice(&[document]);
            workspace.openURLs_withApplicationAtURL_configuration_completionHandler(
                &documents,
                &app,
                &configuration,
                Some(done),
            );
        }
        None => workspace.openApplicationAtURL_configuration_completionHandler(&app, &configuration, Some(done)),
    });
    let name = &launch.app.name;
    match outcome {
        Some(Ok(running)) => Ok(running.processIdentifier().try_into().ok()),
        Some(Err(why)) => {
            Err(Code::LaunchFailed.because(format!("{name} did not start ({why}); see whether it opens from Finder")))
        }
        None => {
            Err(Code::Timeout.because(format!("{name} is still starting; `wait` for its window")).sent(Sent::Maybe))
        }
    }
}

fn spawn(launch: &Launch) -> Result<Option<u32>> {
    let mut command = Command::new(&launch.app.path);
    command.args(launch.path).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let failed =
        |error| Code::LaunchFailed.because(format!("{} did not start ({error}); check its path", launch.app.path));
    let mut child = command.spawn().map_err(failed)?;
    let pid = child.id();
    std::thread::spawn(move || child.wait());
    Ok(Some(pid))
}

impl Host for Mac {
    fn apps(&self, _: Deadline) -> Result<Vec<App>> {
        let folders =
            FOLDERS.map(PathBuf::from).into_iter().chain(std::env::home_dir().map(|home| home.join("Applications")));
        let paths = folders.flat_map(|folder| bundles::find(&folder, 2)).chain([FINDER.into()]);
        let mut seen = std::collections::HashSet::new();
        Ok(paths
            .filter_map(|path| bundled(&path))
            .filter(|app| seen.insert((app.id.clone(), app.name.clone())))
            .collect())
    }

    fn program(&self, name: &str) -> Option<App> {
        if bundles::is_bundle(Path::new(name)) && name.contains('/') {
            return bundled(&std::path::absolute(name).ok()?);
        }
        let by_id = autoreleasepool(|_| {
            bundled_at(NSWorkspace::sharedWorkspace().URLForApplicationWithBundleIdentifier(&NSString::from_str(name)))
        });
        by_id.or_else(|| {
            let path = which::which(name).ok()?;
            let name = path.file_name()?.to_str()?.to_owned();
            Some(App { id: name.clone(), name, path: path.to_str()?.into(), aliases: Vec::new() })
        })
    }

    fn default_app(&self, path: &str, _: Deadline) -> Result<App> {
        autoreleasepool(|_| {
            bundled_at(NSWorkspace::sharedWorkspace().URLForApplicationToOpenURL(&*url(path)?))
                .ok_or_else(|| Code::NotFound.because(format!("no app opens {path:?} by default; name one in `app`")))
        })
    }

    fn launch(&self, launch: &Launch, deadline: Deadline) -> Result<Option<u32>> {
        let (person, start) = (Spot::focused(), Instant::now());
        let is_bundle = bundles::is_bundle(Path::new(&launch.app.path));
        let pid = if is_bundle { autoreleasepool(|_| open(launch, deadline)) } else { spawn(launch) }?;
        if let Some((person, pid)) = person.zip(pid).filter(|_| !launch.activate) {
            // Chrome, Electron and Safari activate themselves anyway.
            std::thread::spawn(move || {
                eventually(Deadline::after(Duration::from_secs(4)), || super::focus::front() == Some(pid));
                if super::tap::person().posted < Some(start) {
                    person.reclaim_from(pid, start);
                }
            });
        }
        Ok(pid)
    }

    fn reveal(&self, path: &str, _: Deadline) -> Result<()> {
        autoreleasepool(|_| {
            NSWorkspace::sharedWorkspace()
                .activateFileViewerSelectingURLs(&NSArray::from_retained_slice(&[url(path)?]));
            Ok(())
        })
    }

    /// A session that another user has switched away from is as good as locked.
    fn locked(&self) -> bool {
        server::session().is_some_and(|session| {
            session.flag("CGSSessionScreenIsLocked") == Some(true)
                || session.flag("kCGSSessionOnConsoleKey") == Some(false)
        })
    }

    fn ask(&self, question: &str, deadline: Deadline) -> Answer {
        // Return presses the first button, and the person may be typing.
        let [title, question, first, second] = ["deskhand", question, "Don't Allow", "Allow"].map(CFString::from_str);
        // A timeout of zero would mean none.
        let (timeout, level, mut response) =
            (deadline.left().as_secs_f64().max(0.1), kCFUserNotificationCautionAlertLevel, 0);
        // SAFETY: the header is given, all else may be null, and the pointer is to live flags.
        let status = unsafe {
            CFUserNotification::display_alert(
                timeout,
                level,
                None,
                None,
                None,
                Some(&title),
                Some(&question),
                Some(&first),
                Some(&second),
                None,
                &mut response,
            )
        };
        match response & 3 {
            _ if status != 0 && !deadline.passed() => Answer::NoUi,
            button if status != 0 || button == kCFUserNotificationCancelResponse => Answer::Unanswered,
            button if button == kCFUserNotificationAlternateResponse => Answer::Granted,
            _ => Answer::Denied,
        }
    }

    fn checks(&self, _: Deadline) -> Vec<Check> {
        let missing = private::missing();
        let lacks = format!("this macOS lacks {}, so what needs them is refused; update deskhand", missing.join(", "));
        let deaf = "a password field or a terminal's Secure Keyboard Entry hides Escape from deskhand; leave it or turn it off";
        let mut checks =
            Vec::from([Grant::Accessibility, Grant::ScreenRecording, Grant::InputMonitoring].map(permissions::check));
        checks.extend([
            Check::either(
                "ScreenCaptureKit",
                capture::supported(),
                "takes screenshots",
                "screenshots need macOS 14; update macOS",
            ),
            Check::either("Private calls", missing.is_empty(), "all were found", &lacks),
            Check::either("Secure input", !layout::secure_input(), "is off", deaf),
        ]);
        checks
    }
}
