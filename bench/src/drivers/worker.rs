//! A library inside a program of `bench/workers`, which times its own calls.

use base64::prelude::*;
use deskhand_testkit::{Mcp, XWindow, json};

use super::{Driver, Sample, Step};

pub struct Worker(pub Mcp);

impl Driver for Worker {
    fn step(&mut self, window: &XWindow, step: &Step) -> Option<Sample> {
        let (role, name) = step.target();
        let window = json!({"id": window.id, "pid": window.pid, "bounds": window.bounds});
        let order = json!({"tool": step.tool, "args": step.args, "sees": step.sees, "role": role, "name": name, "window": window});
        let response = self.0.request("step", order);
        assert!(response["error"].is_null(), "{}: {}", step.tool, response["error"]);
        let field = |name: &str| response["result"][name].as_str().unwrap_or_default();
        let png = BASE64_STANDARD.decode(field("png")).unwrap();
        Some(Sample { ms: response["result"]["ms"].as_f64()?, text: field("text").into(), png, bytes: 0 })
    }
}
