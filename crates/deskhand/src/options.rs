//! The options of every front end, and the driver stack that they describe.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use deskhand_core::{Code, Driver, Result, home};
use deskhand_dialects::Name;
use deskhand_engine::{Engine, Policy, Session};
use deskhand_trace::{Traced, Tracer};
use strum::VariantNames;

use crate::{platform, wsl};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// `private`, or the name of a private desktop. Without it, the user's own.
    pub desktop: Option<String>,
    pub policy: Policy,
    /// An absolute path.
    pub trace: Option<PathBuf>,
}

fn flags() -> [Arg; 6] {
    let flag = |name: &'static str, value: &'static str, help: &'static str| {
        let arg = Arg::new(name).long(name).value_name(value).help(help).value_parser(NonEmptyStringValueParser::new());
        arg.action(ArgAction::Append).help_heading("Options of every command (also DESKHAND_* variables)")
    };
    [
        flag("desktop", "private|NAME", "Drive a private desktop, not your own"),
        flag("read-only", "BOOL", "Refuse whatever would change the desktop")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_parser(BoolishValueParser::new())
            .hide_possible_values(true),
        flag("allow", "APP", "Touch only these apps").value_delimiter(','),
        flag("deny", "APP", "Never touch these apps").value_delimiter(','),
        flag("takeover", "WHEN", "Whether real input may be used [default: auto]")
            .value_parser(["auto", "ask", "never"])
            .ignore_case(true),
        flag("trace", "DIR", "Record each step in this folder"),
    ]
}

/// The values of `--dialect`.
pub fn dialect() -> impl TypedValueParser<Value = Name> {
    PossibleValuesParser::new(Name::VARIANTS).try_map(|name| name.parse::<Name>())
}

fn parse(given: &[String]) -> std::result::Result<ArgMatches, clap::Error> {
    Command::new("deskhand").no_binary_name(true).args(flags()).try_get_matches_from(given)
}

impl Options {
    /// Adds the options to a command and to all below it. They are not clap's global arguments, of which the last
    /// replaces the others: a `--deny` after the subcommand must not lift one before it.
    pub fn offer(command: Command) -> Command {
        let taken = |flag: &Arg| command.get_arguments().any(|own| own.get_id() == flag.get_id());
        let missing: Vec<_> = flags().into_iter().filter(|flag| !taken(flag)).collect();
        command.args(missing).mut_subcommands(Self::offer)
    }

    /// Reads the variables, then the flags from left to right. Lists add up; of the others the last counts.
    pub fn read(matches: &ArgMatches) -> Result<Self> {
        let mut options = Self::default();
        for flag in flags() {
            let name = format!("DESKHAND_{}", flag.get_id().as_str().to_uppercase().replace('-', "_"));
            let Some(value) = std::env::var(&name).ok().filter(|value| !value.trim().is_empty()) else { continue };
            let given = format!("--{}={}", flag.get_id(), value.trim_matches([' ', '\r', '\n', ',']));
            let matches = parse(&[given]).map_err(|_| {
                Code::InvalidArgument.because(format!("{name} cannot be {value:?}; see `deskhand --help`"))
            })?;
            options.add(&matches);
        }
        std::iter::successors(Some(matches), |level| Some(level.subcommand()?.1)).for_each(|level| options.add(level));
        Ok(options)
    }

    /// The flags that give another deskhand process these options.
    pub fn flags(&self) -> Vec<String> {
        let Policy { read_only, allow, deny, takeover } = &self.policy;
        let mut flags = vec![format!("--read-only={read_only}"), format!("--takeover={takeover}")];
        flags.extend(allow.iter().map(|app| format!("--allow={app}")));
        flags.extend(deny.iter().map(|app| format!("--deny={app}")));
        flags.extend(self.desktop.iter().map(|name| format!("--desktop={name}")));
        flags.extend(self.trace.iter().map(|folder| format!("--trace={}", folder.display())));
        flags
    }

    /// The reverse of [`Options::flags`].
    pub fn from_flags(flags: &[String]) -> Result<Self> {
        let mut options = Self::default();
        options.add(&parse(flags).map_err(|error| Code::InvalidArgument.because(error.to_string()))?);
        Ok(options)
    }

    fn add(&mut self, matches: &ArgMatches) {
        let values = |id| matches.get_many::<String>(id).into_iter().flatten().map(|value| value.trim().to_owned());
        let policy = &mut self.policy;
        policy.read_only |= matches.get_many::<bool>("read-only").into_iter().flatten().any(|on| *on);
        policy.allow.extend(values("allow"));
        policy.deny.extend(values("deny"));
        policy.takeover = values("takeover").rev().find_map(|value| value.parse().ok()).unwrap_or(policy.takeover);
        self.desktop = values("desktop").next_back().or(self.desktop.take());
        self.trace = values("trace").next_back().and_then(|path| std::path::absolute(path).ok()).or(self.trace.take());
    }

    /// The engine of the chosen desktop. It connects on the first call that needs to.
    pub fn engine(&self) -> Result<Arc<Engine>> {
        Ok(Engine::new(home::root()?, platform::connector(self.desktop.as_deref())))
    }

    /// The one place where a client's drivers are stacked: the engine's session or the bridge from WSL, the tracer, then scripts.
    pub fn stack(&self, session: Session) -> Result<Arc<dyn Driver>> {
        let inner: Box<dyn Traced> =
            if wsl::is_chosen(self) { Box::new(wsl::Bridge::new(self)) } else { Box::new(session) };
        let tracer = Arc::new(Tracer::new(inner, self.trace.as_deref())?);
        Ok(Arc::new(tracer.around(deskhand_script::Scripted::new(tracer.clone()))))
    }

    /// A new client of a new engine. `client` names the owner of its leases to other clients.
    pub fn driver(&self, client: &str) -> Result<Arc<dyn Driver>> {
        self.stack(self.engine()?.session(client, self.policy.clone()))
    }
}
