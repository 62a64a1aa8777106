//! deskhand through each of its front ends. It gets no second read: its reply must show the effect.

use std::process::Stdio;

use deskhand_testkit::{Desktop, Mcp, Value, XWindow, json};

use super::worker::Worker;
use super::{Driver, Sample, Step, Who, call};
use crate::measure::timed;

fn arguments(window: &XWindow, step: &Step) -> Value {
    let mut args = step.args.clone();
    if !["list", "open", "clipboard", "control", "run"].contains(&step.tool) && args.get("display").is_none() {
        args["window"] = window.title.as_str().into();
    }
    args
}

fn fresh(sample: Sample, step: &Step) -> Option<Sample> {
    assert!(sample.text.contains(&step.sees), "{} did not show {:?}: {}", step.tool, step.sees, sample.text);
    Some(sample)
}

pub struct Server(pub Mcp);

impl Server {
    /// All the steps in one `run`, which checks each.
    pub fn run(&mut self, window: &XWindow, steps: &[Step]) -> Sample {
        let steps: Vec<_> = steps.iter().map(|step| json!([step.tool, arguments(window, step), step.sees])).collect();
        let code = format!(
            "let reply;
            for (const [tool, args, sees] of {}) {{
              reply = await computer.tools[tool](args);
              if (!reply.text.includes(sees)) throw new Error(`no ${{sees}} in ${{reply.text}}`);
            }}
            if (reply.image) await nodeRepl.emitImage(`data:image/png;base64,${{reply.image.data}}`);
            return reply.text;",
            json!(steps)
        );
        call(&mut self.0, "run", json!({ "code": code })).0
    }
}

impl Driver for Server {
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample> {
        fresh(call(&mut self.0, step.tool, arguments(window, step)).0, step)
    }

    fn pid(&self) -> Option<u32> {
        Some(self.0.pid())
    }
}

/// Each step in a `run` of its own.
pub struct Script(pub Server);

impl Driver for Script {
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample> {
        (step.tool != "run").then(|| self.0.run(window, std::slice::from_ref(step)))
    }
}

pub struct Sdk(pub Worker);

impl Driver for Sdk {
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample> {
        fresh(self.0.step(window, &Step { args: arguments(window, step), ..step.clone() })?, step)
    }
}

/// A process for each step.
pub struct Cli<'a>(pub &'a Desktop);

impl Driver for Cli<'_> {
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample> {
        let mut command = Who::Cli.command(self.0);
        command.arg(step.tool).stderr(Stdio::piped());
        for (name, value) in arguments(window, step).as_object().unwrap() {
            let word = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            command.arg(format!("--{}={word}", name.replace('_', "-")));
        }
        let (output, ms) = timed(|| command.output().unwrap());
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{}: {}", step.tool, String::from_utf8_lossy(&output.stderr));
        let png = text.lines().find_map(|line| std::fs::read(line.strip_prefix("saved ")?).ok()).unwrap_or_default();
        fresh(Sample { ms, text, png, bytes: 0 }, step)
    }
}
