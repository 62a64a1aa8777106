//! A blocking MCP client for a server on stdio. It shares no code with the server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::{PATIENCE, Process, Reply, Signal};

pub struct Mcp {
    process: Process,
    lines: Receiver<String>,
    /// Messages that came while another was awaited.
    pub unread: Vec<Value>,
    /// The result of `initialize`.
    pub server: Value,
    /// How long an answer may take.
    pub patience: Duration,
    last_id: u64,
}

impl Mcp {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        Self::start_with(command, json!({}))
    }

    /// With the client's capabilities, such as `{"elicitation": {}}`.
    #[track_caller]
    pub fn start_with(command: &mut Command, capabilities: Value) -> Self {
        let mut mcp = Self::spawn(command);
        let client = json!({"name": "testkit", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client});
        mcp.server = mcp.request("initialize", hello)["result"].take();
        mcp.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    /// Without the handshake.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Process::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let output = BufReader::with_capacity(1 << 16, process.0.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { process, lines, unread: Vec::new(), server: Value::Null, patience: PATIENCE, last_id: 0 }
    }

    /// Writes one line, of JSON or not.
    #[track_caller]
    pub fn write(&mut self, message: impl std::fmt::Display) {
        let input = self.process.0.stdin.as_mut().expect("its input is open");
        input.write_all(format!("{message}\n").as_bytes()).expect("the server reads its input");
    }

    /// The first message, of any kind, that is `wanted`.
    #[track_caller]
    pub fn read(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&wanted) {
                return self.unread.remove(index);
            }
            let line = self.lines.recv_timeout(self.patience).expect("the server answers");
            self.unread.push(serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON on stdout: {line}")));
        }
    }

    #[track_caller]
    fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    #[track_caller]
    fn response(&mut self, id: u64) -> Value {
        self.read(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The whole response, with its `result` or `error`.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(id)
    }

    /// Starts a call, for [`Self::receive`] or [`Self::cancel`].
    #[track_caller]
    pub fn send(&mut self, tool: &str, arguments: Value) -> u64 {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn receive(&mut self, id: u64) -> Reply {
        Reply::of(self.response(id))
    }

    #[track_caller]
    pub fn cancel(&mut self, id: u64) {
        self.write(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}));
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.send(tool, arguments);
        self.receive(id)
    }

    /// A call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments.clone());
        assert!(!reply.is_error, "{tool} {:.300} failed: {}", arguments.to_string(), reply.text);
        reply
    }

    /// A call that must fail with this code.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str) -> Reply {
        let reply = self.call(tool, arguments.clone());
        let failed = reply.is_error && reply.text.contains(&format!("{code}: "));
        assert!(failed, "{tool} {:.300} should be {code}: {}", arguments.to_string(), reply.text);
        reply
    }

    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    pub fn signal(&self, signal: Signal) {
        crate::signal(self.pid(), signal);
    }

    /// Closes its input, and waits for it to exit.
    #[track_caller]
    pub fn close(&mut self) -> ExitStatus {
        self.process.0.stdin = None;
        self.wait()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait()
    }
}
