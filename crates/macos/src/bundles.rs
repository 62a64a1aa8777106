//! App bundles on disk: where they are, and which toolkit one is built on.

use std::path::{Path, PathBuf};

use deskhand_core::Toolkit;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn is_bundle(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("app"))
}

/// The bundles in a folder and in `levels` of folders below it, without those inside other bundles.
pub fn find(folder: &Path, levels: usize) -> Vec<PathBuf> {
    let below = |path: PathBuf| match levels {
        _ if is_bundle(&path) => vec![path],
        0 => Vec::new(),
        _ => find(&path, levels - 1),
    };
    entries(folder).flat_map(below).collect()
}

/// `bundle` is the app's folder, or its program where it has no bundle.
pub fn toolkit(bundle_id: &str, bundle: &Path) -> Toolkit {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let inside = ["Contents/Frameworks", "Contents/MacOS"].iter().flat_map(|folder| entries(&bundle.join(folder)));
    classify(bundle_id, &inside.map(|path| name(&path)).chain([name(bundle)]).collect::<Vec<_>>())
}

/// By the start of the bundle id.
const BY_ID: &[(Toolkit, &[&str])] = &[
    (Toolkit::ScreenSharing, &["com.apple.screensharing", "com.apple.screencontinuity"]),
    (Toolkit::Terminal, &["com.apple.terminal", "com.googlecode.iterm2", "com.mitchellh.ghostty", "dev.warp."]),
    (Toolkit::Terminal, &["net.kovidgoyal.kitty", "org.alacritty", "com.github.wez.wezterm"]),
    (Toolkit::Chromium, &["com.google.chrome", "org.chromium.", "com.microsoft.edgemac", "com.brave.browser"]),
    (Toolkit::Chromium, &["com.vivaldi.", "com.operasoftware.", "company.thebrowser."]),
    (Toolkit::Firefox, &["org.mozilla."]),
    (Toolkit::LibreOffice, &["org.libreoffice."]),
    (
        Toolkit::GameEngine,
        &["org.blenderfoundation.", "com.unity3d.unityeditor", "org.godotengine.", "com.epicgames.unreal"],
    ),
    (Toolkit::Java, &["com.jetbrains.", "net.java."]),
    // Python's own bundle shows windows for tkinter, and the route for Tk is safe for all else that it may run.
    (Toolkit::Tk, &["com.tcltk.", "org.python."]),
];

/// By the start of a file's name.
const BY_FILE: &[(Toolkit, &[&str])] = &[
    (Toolkit::Electron, &["Electron Framework"]),
    (Toolkit::Chromium, &["Chromium Embedded Framework"]),
    (Toolkit::GameEngine, &["UnityPlayer"]),
    (Toolkit::Qt, &["QtCore", "libQt5Core", "libQt6Core"]),
    (Toolkit::Tk, &["Tk.framework", "libtk", "wish", "python"]),
];

fn classify(bundle_id: &str, files: &[String]) -> Toolkit {
    let first = |table: &[(Toolkit, &[&str])], names: &[String]| {
        let known = |start: &&str| names.iter().any(|name| name.starts_with(start));
        table.iter().find(|(_, starts)| starts.iter().any(known)).map(|(toolkit, _)| *toolkit)
    };
    first(BY_ID, &[bundle_id.to_lowercase()]).or(first(BY_FILE, files)).unwrap_or(Toolkit::AppKit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_bundles_and_what_they_are_built_on() {
        let root = tempfile::tempdir().unwrap();
        let slack = "Slack.app/Contents/Frameworks";
        for folder in
            [&format!("{slack}/Electron Framework.framework"), &format!("{slack}/Helper.app"), "Tools/Pad.app"]
        {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let mut found = find(root.path(), 3);
        found.sort();
        assert_eq!(found, [root.path().join("Slack.app"), root.path().join("Tools/Pad.app")]);
        assert_eq!(toolkit("com.tinyspeck.slackmacgap", &found[0]), Toolkit::Electron);
        assert_eq!(toolkit("com.example.pad", &found[1]), Toolkit::AppKit);
        assert_eq!(toolkit("com.google.Chrome.canary", &found[1]), Toolkit::Chromium);
        assert_eq!(toolkit("", Path::new("/opt/bin/wish8.6")), Toolkit::Tk);
    }
}
