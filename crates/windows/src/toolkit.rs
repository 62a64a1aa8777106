//! Which toolkit drew a window, from its class, its program and the classes of its children.

use deskhand_core::Toolkit;

/// Classes by their start; a name that ends in `$` must match whole.
const CLASSES: &[(&str, Toolkit)] = &[
    ("Chrome_WidgetWin_", Toolkit::Chromium),
    ("CefBrowser", Toolkit::Chromium),
    ("MozillaWindowClass$", Toolkit::Firefox),
    ("MozillaDialogClass$", Toolkit::Firefox),
    ("ApplicationFrameWindow$", Toolkit::Uwp),
    ("Windows.UI.Core.CoreWindow$", Toolkit::Uwp),
    ("WinUIDesktopWin32WindowClass$", Toolkit::WinUi),
    ("HwndWrapper[", Toolkit::Wpf),
    ("WindowsForms10.", Toolkit::WinForms),
    ("TkTopLevel$", Toolkit::Tk),
    ("gdkWindow", Toolkit::Gtk3),
    ("gdkSurface", Toolkit::Gtk4),
    ("SALFRAME$", Toolkit::LibreOffice),
    ("SALSUBFRAME$", Toolkit::LibreOffice),
    ("SALTMPSUBFRAME$", Toolkit::LibreOffice),
    ("SunAwt", Toolkit::Java),
    ("CASCADIA_", Toolkit::Terminal),
    ("ConsoleWindowClass$", Toolkit::Terminal),
    ("mintty$", Toolkit::Terminal),
    ("UnityWndClass$", Toolkit::GameEngine),
    ("UnrealWindow$", Toolkit::GameEngine),
    ("GHOST_WindowClass$", Toolkit::GameEngine),
    ("TscShellContainerClass$", Toolkit::ScreenSharing),
];

/// What a plain window may host.
const GUESTS: &[(&str, Toolkit)] = &[
    ("Chrome_", Toolkit::WebView2),
    ("Microsoft.UI.Content.", Toolkit::Xaml),
    ("Windows.UI.Composition.DesktopWindowContentBridge$", Toolkit::Xaml),
    ("Windows.UI.Input.InputSite.", Toolkit::Xaml),
];

pub fn of_window(class: &str, children: &[String]) -> Toolkit {
    let find = |table: &[(&str, Toolkit)], class: &str| {
        let matches = |name: &str| name.strip_suffix('$').map_or(class.starts_with(name), |whole| whole == class);
        table.iter().find(|(name, _)| matches(name)).map(|(_, toolkit)| *toolkit)
    };
    let qt = || (class.starts_with("Qt") && class.contains("QWindow")).then_some(Toolkit::Qt);
    let guest = || children.iter().find_map(|child| find(GUESTS, child));
    // A window that draws everything itself could be anything.
    let plain = if children.is_empty() { Toolkit::Unknown } else { Toolkit::Win32 };
    find(CLASSES, class).or_else(qt).or_else(guest).unwrap_or(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(class: &str, children: &[&str]) -> Toolkit {
        of_window(class, &children.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    #[test]
    fn the_two_notepads_are_told_apart_by_their_children() {
        assert_eq!(of("Notepad", &["Edit", "msctls_statusbar32"]), Toolkit::Win32);
        assert_eq!(of("Notepad", &["RichEditD2DPT", "Microsoft.UI.Content.DesktopChildSiteBridge"]), Toolkit::Xaml);
    }

    #[test]
    fn chromium_inside_another_window_is_a_web_view() {
        assert_eq!(of("Chrome_WidgetWin_1", &["Chrome_RenderWidgetHostHWND"]), Toolkit::Chromium);
        assert_eq!(of("Tauri Window", &["Chrome_WidgetWin_0"]), Toolkit::WebView2);
    }

    #[test]
    fn classes_match_by_family_and_look_alikes_do_not() {
        assert_eq!(of("HwndWrapper[App.exe;;1f]", &[]), Toolkit::Wpf);
        assert_eq!(of("Qt673QWindowIcon", &[]), Toolkit::Qt);
        for class in ["SALESFORCE", "minttyish", "QtPie", "MyChrome_WidgetWin_1", ""] {
            assert_eq!(of(class, &[]), Toolkit::Unknown, "{class}");
        }
    }
}
