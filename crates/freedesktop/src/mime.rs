//! Which app opens a file or a URL.

use std::path::Path;

use deskhand_core::{App, Code, Result};
use freedesktop_desktop_entry::GenericEntry;
use xdg_mime::SharedMimeInfo;

use crate::Freedesktop;
use crate::entries::tidy;

/// The type of a path or URL, then the more general ones that it also is.
fn types(path: &str) -> Vec<String> {
    if let Some((scheme, _)) = path.split_once(':').filter(|_| !path.starts_with('/')) {
        return vec![format!("x-scheme-handler/{}", scheme.to_lowercase())];
    }
    if Path::new(path).is_dir() {
        return vec!["inode/directory".into()];
    }
    let database = SharedMimeInfo::new();
    // By its name where that tells: a new, empty document has no content to go by.
    let mut named = database.get_mime_types_from_file_name(crate::file_name(path));
    named.retain(|kind| *kind != "application/octet-stream");
    let kind = match &named[..] {
        [only] => only.clone(),
        _ if !Path::new(path).is_file() => return vec!["text/plain".into()],
        _ => database.guess_mime_type().path(path).guess().mime_type().clone(),
    };
    let is_text = kind.type_() == "text"
        || kind == "application/x-zerosize"
        || "text/plain".parse().is_ok_and(|text| database.mime_type_subclass(&kind, &text));
    let general = database.get_parents(&kind).unwrap_or_default();
    [kind].iter().chain(&general).map(ToString::to_string).chain(is_text.then(|| "text/plain".into())).collect()
}

impl Freedesktop {
    /// The user's and the system's `mimeapps.list` files, strongest first.
    fn associations(&self) -> Vec<GenericEntry> {
        let desktops = self.list("XDG_CURRENT_DESKTOP", "");
        let own = desktops.iter().map(|desktop| format!("{}-mimeapps.list", desktop.to_lowercase()));
        let names: Vec<String> = own.chain(["mimeapps.list".into(), "defaults.list".into()]).collect();
        let folders = self.folders("CONFIG", ".config", "/etc/xdg").into_iter().chain(self.application_folders());
        let paths = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        paths
            .filter_map(|path| GenericEntry::from_str(&path, &tidy(&std::fs::read_to_string(&path).ok()?)).ok())
            .collect()
    }

    pub(crate) fn opener(&self, path: &str) -> Result<App> {
        let (types, lists, mut entries) = (types(path), self.associations(), self.entries());
        // Without a stated choice, a plain editor comes before a suite or a terminal program that also takes text.
        entries.sort_by_key(|entry| {
            (entry.terminal(), entry.no_display(), entry.mime_type().map(|types| types.len()), entry.appid.clone())
        });
        let found = types.iter().find_map(|kind| {
            let listed = |group: &str| -> Vec<&str> {
                let values = lists.iter().filter_map(|list| list.group(group)?.entry(kind));
                values.flat_map(|value| value.split(';')).filter_map(|id| id.trim().strip_suffix(".desktop")).collect()
            };
            let mut chosen = listed("Default Applications").into_iter().chain(listed("Added Associations"));
            let removed = listed("Removed Associations");
            chosen.find_map(|id| entries.iter().find(|entry| entry.appid == id)).or_else(|| {
                let mut able = entries
                    .iter()
                    .filter(|entry| entry.mime_type().is_some_and(|types| types.contains(&kind.as_str())));
                able.find(|entry| !removed.contains(&entry.id()))
            })
        });
        let none = || Code::NotFound.because(format!("no installed app opens {}; name one in `app`", types[0]));
        found.map(|entry| self.describe(entry)).ok_or_else(none)
    }
}
