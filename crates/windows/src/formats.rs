//! Windows' small text formats: labels, command lines, clipboard HTML and error codes.

use deskhand_core::{Code, Error};

/// A label as it is shown: without the `&` of its access key, and without the shortcut that follows a tab.
pub fn label(text: &str) -> String {
    without_access_key(text.split(['\t', '\x08']).next().unwrap_or_default())
}

pub fn without_access_key(text: &str) -> String {
    text.split("&&").map(|part| part.replace('&', "")).collect::<Vec<_>>().join("&")
}

/// `Notepad` and `notepad` are one app, named after its program.
pub fn app_name(program: &str) -> String {
    let file = program.rsplit(['\\', '/']).next().unwrap_or_default().to_lowercase();
    file.strip_suffix(".exe").unwrap_or(&file).to_owned()
}

pub fn is_program(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".exe")
}

/// What a Start-menu entry's windows may be listed as. A packaged app's program is not told, but is mostly named
/// after its package.
pub fn aliases(id: &str, path: &str) -> Vec<String> {
    match id.split_once('!').and_then(|(family, _)| family.split('_').next()?.rsplit('.').next()) {
        _ if is_program(path) => vec![app_name(path)],
        Some(package) => {
            let package = package.to_lowercase();
            let short = package.strip_prefix("windows").unwrap_or(&package);
            vec![short.to_owned(), format!("{short}app"), format!("windows{short}")]
        }
        None => Vec::new(),
    }
}

/// Chromium browsers keep no tree, and draw nothing, while nobody seems to look at them.
pub fn accessibility_flags(program: &str) -> &'static str {
    match &*app_name(program) {
        "chrome" | "msedge" | "brave" | "vivaldi" => {
            "--force-renderer-accessibility --disable-backgrounding-occluded-windows"
        }
        _ => "",
    }
}

/// A path or URL as one argument. No path holds a quote, and a URL means the same with `%22`.
pub fn argument(path: &str) -> String {
    let backslashes = &path[path.trim_end_matches('\\').len()..];
    format!("\"{}{backslashes}\"", path.replace('"', "%22"))
}

/// What file associations are filed under: a URL's scheme, or a file's extension with its dot.
pub fn association(path: &str) -> Option<&str> {
    let is_scheme =
        |text: &&str| text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let file = path.rsplit(['\\', '/']).next()?;
    path.split_once(':').map(|(scheme, _)| scheme).filter(is_scheme).or_else(|| Some(&file[file.rfind('.')?..]))
}

/// The clipboard's `HTML Format`, whose header gives byte offsets into itself.
pub fn clipboard_html(fragment: &str) -> String {
    let (before, after) = ("<html><body><!--StartFragment-->", "<!--EndFragment--></body></html>");
    let header = |start: usize| {
        let (first, last) = (start + before.len(), start + before.len() + fragment.len());
        format!(
            "Version:0.9\r\nStartHTML:{start:010}\r\nEndHTML:{:010}\r\nStartFragment:{first:010}\r\nEndFragment:{last:010}\r\n",
            last + after.len()
        )
    };
    format!("{}{before}{fragment}{after}", header(header(0).len()))
}

/// The app's COM server turned a call away for now.
pub fn is_busy(hresult: u32) -> bool {
    matches!(hresult, 0x8001_0001 | 0x8001_010A | 0x8001_010D)
}

pub const ELEMENT_NOT_AVAILABLE: u32 = 0x8004_0201;

pub fn error(hresult: u32, words: &str) -> Error {
    match hresult {
        ELEMENT_NOT_AVAILABLE | 0x8004_01FD | 0x8001_0108 | 0x8007_06BA | 0x8007_0578 => {
            Code::StaleRef.because("it is gone; observe again")
        }
        0x8004_0200 | 0x8013_1509 => Code::NotActionable.because("the element refuses that now; observe its state"),
        _ if is_busy(hresult) || matches!(hresult, 0x8013_1505 | 0x8007_05B4) => {
            Code::AppNotResponding.because("the app does not answer; try again later")
        }
        0x8007_0005 => Code::PermissionDenied
            .because("Windows denies access, as to an app run as administrator; start that app without elevation"),
        // 0 is a success that came without an object.
        0 | 0x8000_4001 | 0x8000_4002 | 0x8002_0003 | 0x8004_0204 => {
            Code::Unsupported.because("the app does not offer that through accessibility; use clicks and keys")
        }
        _ => Code::Internal.because(format!("Windows answered {hresult:#010x} {}", words.trim())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_lose_access_keys_and_shortcuts() {
        assert_eq!(["Save &As...\tCtrl+S", "R&&&D"].map(label), ["Save As...", "R&D"]);
        assert_eq!(app_name(r"C:\Windows\NOTEPAD.EXE"), "notepad");
    }

    #[test]
    fn start_menu_entries_are_known_by_their_programs() {
        assert_eq!(aliases("MSEdge", r"C:\Edge\msedge.exe"), ["msedge"]);
        for (package, program) in
            [("Notepad", "notepad"), ("Calculator", "calculatorapp"), ("Terminal", "windowsterminal")]
        {
            assert!(aliases(&format!("Microsoft.Windows{package}_8wekyb3d8bbwe!App"), "").contains(&program.into()));
        }
    }

    #[test]
    fn a_path_stays_one_argument() {
        assert_eq!(argument(r"C:\My Files\"), r#""C:\My Files\\""#);
        assert_eq!(argument(r#"app:x" --flag ""#), r#""app:x%22 --flag %22""#);
    }

    #[test]
    fn a_drive_letter_is_no_scheme() {
        let paths = [r"C:\a.b\notes.txt", r"C:\a.b\notes", "ms-settings:display", r"\\?\C:\a.md"];
        assert_eq!(paths.map(association), [Some(".txt"), None, Some("ms-settings"), Some(".md")]);
    }

    #[test]
    fn html_offsets_count_bytes() {
        let html = clipboard_html("<b>東京</b>");
        let offset = |name: &str| html.split(name).nth(1).unwrap()[..10].parse::<usize>().unwrap();
        assert_eq!(&html[offset("StartFragment:")..offset("EndFragment:")], "<b>東京</b>");
        assert!(html[offset("StartHTML:")..].starts_with("<html>") && offset("EndHTML:") == html.len());
    }
}
