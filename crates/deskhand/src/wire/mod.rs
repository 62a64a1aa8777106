//! Commands as JSON lines: the protocol of `deskhand serve`, of the daemon and of the bridge from WSL.

mod remote;
mod server;

use std::io::{self, BufRead, Read, Write};

use deskhand_core::{Answer, Error, Result};
use deskhand_dialects::Name;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use remote::Remote;
pub use server::serve;

use crate::options::{self, Options};
use crate::shutdown;

/// A line from the client: a call, the cancellation of one, or the answer to its question.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Request {
    id: Value,
    tool: Option<String>,
    args: Value,
    /// The vocabulary of this call, if it is not the connection's.
    dialect: Option<String>,
    read_only: Option<bool>,
    /// The client puts this call's questions to the person.
    ask: Option<bool>,
    cancel: Value,
    answer: Option<Answer>,
}

/// A line from the server.
#[derive(Serialize, Deserialize)]
struct Response<T> {
    id: Value,
    #[serde(flatten)]
    body: Body<T>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Body<T> {
    Ok(T),
    Error(Error),
    Ask { question: String, seconds: f64 },
}

/// Writes a message in one piece.
pub fn write_line(writer: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    writer.write_all(&line)?;
    writer.flush()
}

/// The next line, or `None` at the end. Of one that is too long it gives `limit + 1` bytes and skips the rest.
pub fn read_line(reader: &mut impl BufRead, limit: usize) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(limit as u64 + 1).read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
    if line.last() != Some(&b'\n') {
        reader.skip_until(b'\n').ok()?;
    }
    Some(line)
}

#[derive(clap::Args)]
pub struct Args {
    /// Take this vocabulary's tools, and answer as MCP does
    #[arg(long, value_name = "NAME", value_parser = options::dialect(), ignore_case = true)]
    dialect: Option<Name>,
    /// Number refs, windows and frames from here, so that those of an earlier server name nothing
    #[arg(long, value_name = "N", default_value_t = 0, hide = true)]
    number_from: u64,
}

/// `deskhand serve`.
pub fn run(args: Args, options: &Options) -> Result<()> {
    let driver = options
        .stack(options.engine()?.session("deskhand serve", options.policy.clone()).number_from(args.number_from))?;
    shutdown::run_blocking(move || {
        serve(io::stdin().lock(), io::stdout(), driver, args.dialect);
        shutdown::drain(shutdown::GRACE);
    })
}
