//! The permissions that macOS asks for, and what to tell a user who lacks one.

use std::path::Path;

use deskhand_core::Check;

#[derive(Clone, Copy, Debug)]
pub enum Grant {
    Accessibility,
    ScreenRecording,
    InputMonitoring,
}

impl Grant {
    /// `program` is the path of the process that macOS holds responsible for ours, where that is known.
    pub fn check(self, granted: bool, program: Option<&Path>) -> Check {
        let (name, pane, purpose) = match self {
            Grant::Accessibility => ("Accessibility", "Accessibility", "reading and operating apps"),
            Grant::ScreenRecording => ("Screen Recording", "ScreenCapture", "screenshots and window titles"),
            Grant::InputMonitoring => ("Input Monitoring", "ListenEvent", "stopping a takeover with Escape"),
        };
        let holder = program.map_or("the app that started deskhand".into(), holder);
        let detail = if granted {
            format!("granted to {holder}")
        } else {
            format!(
                "{holder} lacks the {name} permission, which is needed for {purpose}; turn it on in System Settings > \
                 Privacy & Security > {name} (open \"x-apple.systempreferences:com.apple.preference.security?\
                 Privacy_{pane}\"), then restart {holder}"
            )
        };
        Check::new(name, granted, detail)
    }
}

/// Settings lists the outermost app, not the helper inside it.
fn holder(program: &Path) -> String {
    let app = program.iter().find_map(|part| part.to_str()?.strip_suffix(".app"));
    app.map_or_else(|| program.display().to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_grant_names_itself_its_holder_and_its_pane() {
        let helper = Path::new("/Applications/Visual Studio Code.app/Contents/Frameworks/Code Helper.app/Contents/x");
        let check = Grant::ScreenRecording.check(false, Some(helper));
        assert!(!check.ok);
        assert!(check.detail.starts_with("Visual Studio Code lacks the Screen Recording permission"));
        assert!(check.detail.contains("com.apple.preference.security?Privacy_ScreenCapture\""));
    }

    #[test]
    fn a_holder_outside_a_bundle_goes_by_its_path() {
        assert_eq!(
            Grant::Accessibility.check(true, Some(Path::new("/usr/sbin/sshd"))).detail,
            "granted to /usr/sbin/sshd"
        );
    }
}
