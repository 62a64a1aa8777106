//! The owner's bounds on one client.

use deskhand_core::{App, Code, Error, Window};

use crate::view::text::{fold, word};

/// Denied unless they are allowed by name.
const PASSWORD_MANAGERS: [&str; 16] = [
    "1password",
    "bitwarden",
    "dashlane",
    "enpass",
    "keepass",
    "keeper",
    "keychain access",
    "keychainaccess",
    "kwalletmanager",
    "lastpass",
    "nordpass",
    "passwords",
    "proton pass",
    "proton-pass",
    "seahorse",
    "secrets",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Takeover {
    #[default]
    Auto,
    Ask,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    pub read_only: bool,
    /// If any are named, all other apps are denied.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub takeover: Takeover,
}

impl Policy {
    pub(crate) fn names_apps(&self) -> bool {
        !self.allow.is_empty() || !self.deny.is_empty()
    }

    pub(crate) fn allows(&self, window: &Window) -> bool {
        self.check_window(window).is_ok()
    }

    pub(crate) fn check_window(&self, window: &Window) -> Result<(), Error> {
        // Of deskhand's own windows, this one asks the person nothing.
        let is_self_test = window.title == Window::SELF_TEST && window.app == "deskhand";
        self.refusal(&if is_self_test { [Window::SELF_TEST; 2] } else { [&*window.app, &window.class] })
            .map_or(Ok(()), Err)
    }

    pub(crate) fn check_app(&self, app: &App) -> Result<(), Error> {
        self.refusal(&app_names(app)).map_or(Ok(()), Err)
    }

    fn refusal(&self, names: &[&str]) -> Option<Error> {
        let forms: Vec<String> = names.iter().flat_map(|name| forms(name)).collect();
        let listed = |list: &[String]| list.iter().any(|entry| forms.contains(&fold(entry)));
        let keeps_passwords = || forms.iter().any(|form| PASSWORD_MANAGERS.iter().any(|name| form.starts_with(name)));
        let why = match () {
            // An agent must not answer the question that asks for the person's consent.
            _ if forms.iter().any(|form| form == "deskhand") => "is asking the person a question",
            _ if listed(&self.deny) => "is denied by --deny",
            _ if listed(&self.allow) => return None,
            _ if !self.allow.is_empty() => "is not among the apps that --allow names",
            _ if keeps_passwords() => "is a password manager, which is denied unless --allow names it",
            _ => return None,
        };
        Some(Code::NotAllowed.because(format!("{} {why}; leave this step to the person", word(names[0]))))
    }
}

/// Every name that an app goes by.
pub(crate) fn app_names(app: &App) -> Vec<&str> {
    let program = app.path.rsplit(['/', '\\']).next().unwrap_or_default();
    let names = [app.name.as_str(), &app.id, program].into_iter().chain(app.aliases.iter().map(String::as_str));
    names.filter(|name| !name.is_empty()).collect()
}

/// A name, and its short form: `org.xfce.mousepad` is also `mousepad`, and `libreoffice-calc` also `libreoffice`.
pub(crate) fn forms(name: &str) -> Vec<String> {
    let full = fold(name);
    let bare = [".exe", ".desktop", ".app"].iter().find_map(|end| full.strip_suffix(end)).unwrap_or(&full);
    let last = bare.rsplit('.').next().filter(|_| bare.matches('.').count() >= 2).unwrap_or(bare);
    let family = ["libreoffice", "firefox", "chromium"].into_iter().find(|family| bare.starts_with(family));
    [bare, last].into_iter().chain(family).map(str::to_owned).chain([full.clone()]).collect()
}
