//! The installed apps, from their desktop entries.

use std::collections::HashSet;
use std::path::PathBuf;

use deskhand_core::App;
use freedesktop_desktop_entry::{DesktopEntry, Iter};

use crate::{Freedesktop, app_name, file_name};

/// The words of a command from its program on: `env NAME=value program` is common in entries.
pub fn past_env(words: &[String]) -> usize {
    let wrapped = words.first().is_some_and(|first| file_name(first) == "env");
    words
        .iter()
        .skip(1)
        .position(|word| !word.contains('=') && !word.starts_with('-'))
        .filter(|_| wrapped)
        .map_or(0, |at| at + 1)
}

impl Freedesktop {
    pub(crate) fn application_folders(&self) -> Vec<PathBuf> {
        let data = self.folders("DATA", ".local/share", "/usr/local/share:/usr/share");
        data.into_iter().map(|folder| folder.join("applications")).collect()
    }

    /// `de_DE`, then `de`.
    pub(crate) fn locales(&self) -> Vec<String> {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].iter().find_map(|name| self.variable(name)).unwrap_or_default();
        [&['.', '@'][..], &['.', '@', '_']]
            .iter()
            .filter_map(|ends| locale.split(*ends).next())
            .map(str::to_owned)
            .collect()
    }

    /// Every entry that can be started. The user's own hide the system's of the same id.
    pub(crate) fn entries(&self) -> Vec<DesktopEntry> {
        let (locales, mut ids) = (self.locales(), HashSet::new());
        let installed =
            |entry: &DesktopEntry| entry.try_exec().is_none_or(|program| self.find_program(program).is_some());
        let paths = self.application_folders().into_iter().flat_map(|folder| Iter::new(std::iter::once(folder)));
        paths
            .filter_map(|path| {
                let text = String::from_utf8_lossy(&std::fs::read(&path).ok()?).into_owned();
                DesktopEntry::from_str(path, &tidy(&text), Some(&locales)).ok()
            })
            .filter(|entry| ids.insert(entry.appid.clone()))
            .filter(|entry| {
                !entry.hidden() && entry.type_() == Some("Application") && entry.exec().is_some() && installed(entry)
            })
            .collect()
    }

    pub(crate) fn is_shown(&self, entry: &DesktopEntry) -> bool {
        let current = self.list("XDG_CURRENT_DESKTOP", "");
        let here = |desktops: Vec<&str>| current.iter().any(|desktop| desktops.contains(&desktop.as_str()));
        // Where the desktop has no name, as a private one has not, every app is as much at home as any other.
        !entry.no_display()
            && (current.is_empty() || entry.only_show_in().is_none_or(here) && !entry.not_show_in().is_some_and(here))
    }

    pub(crate) fn describe(&self, entry: &DesktopEntry) -> App {
        let words = entry.parse_exec().unwrap_or_default();
        let program = words.get(past_env(&words)).map_or("", String::as_str);
        let name = entry.desktop_entry("Name").unwrap_or(&entry.appid);
        let shown = entry.name(&self.locales()).map_or_else(|| name.to_owned(), Into::into);
        let mut aliases = vec![name.to_owned(), app_name(&entry.appid, 0)];
        aliases.extend(entry.startup_wm_class().map(|class| app_name(class, 0)));
        // With arguments, the program is a suite or an interpreter that other entries share.
        aliases.extend((words.len() == past_env(&words) + 1).then(|| file_name(program).to_lowercase()));
        let mut seen = HashSet::from([shown.clone(), String::new()]);
        aliases.retain(|alias| seen.insert(alias.clone()));
        let path = self.find_program(program).map_or_else(|| program.to_owned(), |path| path.display().to_string());
        App { id: entry.appid.clone(), name: shown, path, aliases }
    }
}

/// Entries and `mimeapps.list` are written by hand too, and the desktops forgive a byte order mark and stray spaces.
pub fn tidy(text: &str) -> String {
    let line = |line: &str| match line.trim().split_once('=') {
        Some((key, value)) => format!("{}={}\n", key.trim_end(), value.trim_start()),
        None => format!("{}\n", line.trim()),
    };
    text.trim_start_matches('\u{feff}').lines().map(line).collect()
}
