//! `deskhand setup`: registers the server in an MCP client's settings, and leaves the rest of them as they are.

mod json;
mod toml;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use deskhand_core::{Code, Result};

use crate::options::Options;
use crate::shutdown::internal;
use crate::terminal::say;

const NAME: &str = "deskhand";
const HAS_URL: &str = "its deskhand entry connects to a URL";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    #[value(aliases = ["vs-code", "code"])]
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    client: Client,
    /// Edit this file, such as a project's own, in place of the user's settings
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Change nothing, and print the entry
    #[arg(long)]
    print: bool,
}

struct Entry {
    command: String,
    args: Vec<String>,
    /// Without options, arguments that are there already stay: they may hold a `--deny`.
    has_options: bool,
}

impl Entry {
    /// The arguments to write, given those that are there. Others than `mcp …` belong to a launcher such as `uvx`.
    fn arguments(&self, old: Vec<String>) -> Vec<String> {
        let own: Vec<_> = old.into_iter().skip_while(|word| word != "mcp" && !word.ends_with(NAME)).collect();
        let own = &own[usize::from(own.first().is_some_and(|word| word != "mcp"))..];
        if self.has_options || !own.iter().any(|word| word == "mcp") { self.args.clone() } else { own.to_vec() }
    }
}

impl Client {
    fn settings(self) -> Result<PathBuf> {
        let home =
            std::env::home_dir().ok_or_else(|| Code::NotFound.because("no home folder is known; give --file"))?;
        let chosen = |variable| std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        let apps = match std::env::consts::OS {
            "macos" => home.join("Library/Application Support"),
            "windows" => chosen("APPDATA").unwrap_or(home.join("AppData/Roaming")),
            _ => chosen("XDG_CONFIG_HOME").unwrap_or(home.join(".config")),
        };
        Ok(match self {
            Self::ClaudeCode => chosen("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::ClaudeDesktop => apps.join("Claude/claude_desktop_config.json"),
            Self::Codex => chosen("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => apps.join("Code/User/mcp.json"),
            Self::Gemini => home.join(".gemini/settings.json"),
        })
    }

    /// The settings with the entry, and the entry's arguments.
    fn register(self, settings: &str, entry: &Entry) -> std::result::Result<(String, Vec<String>), String> {
        let (mark, text) = settings.strip_prefix('\u{feff}').map_or(("", settings), |text| ("\u{feff}", text));
        let (text, args) = match self {
            Self::Codex => toml::register(text, entry),
            Self::Vscode => json::register(text, "servers", true, entry),
            _ => json::register(text, "mcpServers", self == Self::ClaudeCode, entry),
        }?;
        Ok((format!("{mark}{text}"), args))
    }
}

pub fn run(args: Args, options: &Options) -> Result<()> {
    let defaults = Options::default().flags();
    let flags: Vec<_> = options.flags().into_iter().filter(|flag| !defaults.contains(flag)).collect();
    let entry = Entry {
        command: std::env::current_exe().map_err(internal)?.display().to_string(),
        has_options: !flags.is_empty(),
        args: [vec!["mcp".into()], flags].concat(),
    };
    if args.print {
        say(args.client.register("", &entry).map_err(internal)?.0.trim_end());
        return Ok(());
    }
    let path = args.file.map_or_else(|| args.client.settings(), Ok)?;
    let refuse = |why: String| {
        let next = "mend it, or add by hand what --print shows";
        Code::InvalidArgument.because(format!("{} was left as it is: {}; {next}", path.display(), why.trim_end()))
    };
    let old = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| refuse(error.to_string()))?,
    };
    let (new, arguments) = args.client.register(&old, &entry).map_err(refuse)?;
    if new != old {
        replace(&path, &new).map_err(|error| refuse(error.to_string()))?;
    }
    let state = if new == old { "already has" } else { "now has" };
    say(format!("{} {state} the server {NAME}: {} {}", path.display(), entry.command, arguments.join(" ")));
    say("Restart the client to load it. `deskhand doctor` checks this desktop.");
    Ok(())
}

/// All at once, with the permissions and owner that it had, and through a link, as dotfile managers make them.
fn replace(path: &Path, content: &str) -> std::io::Result<()> {
    let path = if path.is_symlink() { path.canonicalize() } else { std::path::absolute(path) }?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content.as_bytes())?;
    if let Ok(old) = path.metadata() {
        if old.permissions().readonly() {
            return Err(std::io::Error::other("it is read-only"));
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(file.as_file(), Some(old.uid()), Some(old.gid()))?;
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}
