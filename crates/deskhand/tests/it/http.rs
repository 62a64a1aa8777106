//! `deskhand mcp --http`, from a client that writes its requests by hand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use deskhand_testkit::{PATIENCE, Process, Run, Toolkit, Value, json, until};

pub struct Server {
    _process: Process,
    address: String,
    pub token: String,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Server {
    pub fn start(deskhand: &mut Command, options: &[&str]) -> Self {
        let mut process = Process::spawn(deskhand.args(["mcp", "--http", "0"]).args(options).stderr(Stdio::piped()));
        let mut line = String::new();
        BufReader::new(process.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap_or_else(|| panic!("it did not start: {line}")).to_owned();
        let file = line.split_once("token in ").map(|(_, file)| file.trim_end().trim_end_matches(')'));
        let token = file.map(|file| std::fs::read_to_string(file).unwrap()).unwrap_or_default();
        Self { _process: process, address, token }
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// `headers` replace the usual ones, and an empty one is left out.
    fn send(&self, query: &str, headers: &[(&str, &str)], body: &Value) -> TcpStream {
        let (body, bearer) = (body.to_string(), format!("Bearer {}", self.token));
        let usual = [
            ("Host", self.address.as_str()),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
            ("Connection", "close"),
        ];
        let kept = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let lines = kept.chain(headers).filter(|(_, value)| !value.is_empty());
        let head: String = lines.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        // The server may refuse before it has read all of it.
        let _ = stream.write_all(
            format!("POST /mcp{query} HTTP/1.1\r\n{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes(),
        );
        stream
    }

    /// Starts a call in the era without sessions.
    fn begin(&self, query: &str, headers: &[(&str, &str)], id: u32, tool: &str, arguments: Value) -> TcpStream {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        });
        let era = [("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "tools/call"), ("Mcp-Name", tool)];
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        self.send(query, &[&era, headers].concat(), &request(id, "tools/call", params))
    }

    fn call(&self, query: &str, id: u32, tool: &str, arguments: Value) -> String {
        Response::of(self.begin(query, &[], id, tool, arguments)).body
    }

    /// Opens a session of the earlier era, and gives the way to call in it.
    fn session(&self) -> impl Fn(u32, &str, Value) -> String {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let head = Response::of(self.send("", &[], &request(0, "initialize", hello))).head;
        let session = head.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap().to_owned();
        let post = move |body| Response::of(self.send("", &[("Mcp-Session-Id", &session)], &body)).body;
        post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        move |id, tool, arguments| post(request(id, "tools/call", json!({"name": tool, "arguments": arguments})))
    }
}

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

impl Response {
    fn of(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").expect("a response");
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }
}

#[track_caller]
fn assert_has(text: String, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text}");
}

fn add_one() -> Value {
    json!({"window": "Witness", "target": "button \"Add one\""})
}

#[test]
fn strangers_are_refused_before_anything_is_read_or_sent() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let server = Server::start(&mut desktop.deskhand(&[]), &[]);
    let token_file = desktop.file(".deskhand/http/token").metadata().unwrap();
    assert_eq!((token_file.permissions().mode() & 0o777, server.token.len()), (0o600, 43));

    let almost = format!("Bearer {}", &server.token[1..]);
    let refusals = [
        (("Authorization", ""), 401),
        (("Authorization", "Bearer wrong"), 401),
        (("Authorization", &almost), 401),
        (("Origin", "https://foreign.example"), 403),
        (("Origin", "http://localhost:1"), 403),
        (("Origin", "null"), 403),
        (("Host", "foreign.example"), 403),
    ];
    for (id, (header, status)) in (1..).zip(refusals) {
        let response = Response::of(server.begin("", &[header], id, "click", add_one()));
        assert_eq!(
            (response.status, response.body.contains("Count")),
            (status, false),
            "{header:?}: {}",
            response.body
        );
    }
    let in_url =
        server.begin(&format!("?access_token={}", server.token), &[("Authorization", "")], 20, "click", add_one());
    assert_eq!(Response::of(in_url).status, 401);

    let own_origin = format!("http://{}", server.address);
    assert_has(Response::of(server.begin("", &[("Origin", &own_origin)], 21, "click", add_one())).body, "Count: 1");
    assert_eq!(app.values("Count"), [1]);
}

#[test]
fn the_token_is_kept_and_only_loopback_may_go_without_one() {
    let home = crate::home();
    let tokens = [(); 2].map(|()| Server::start(&mut home.deskhand(&[]), &[]).token);
    assert_eq!(tokens[0], tokens[1]);
    home.deskhand(&["mcp", "--http", "0.0.0.0:0", "--no-auth"]).run().fails("NOT_ALLOWED");
}

#[test]
fn each_client_has_its_own_refs_and_leases() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let server = Server::start(&mut desktop.deskhand(&[]), &[]);
    let (first, second) = (server.session(), server.session());
    let tree = first(1, "observe", json!({"window": "Witness"}));
    let button = tree.split_once(r#"Add one\" [ref="#).unwrap().1.split(']').next().unwrap();
    let by_ref = || json!({"target": button});

    assert_has(second(1, "click", by_ref()), r#""isError":true"#);
    assert_has(server.call("?client=a", 1, "click", by_ref()), r#""isError":true"#);
    assert_has(first(2, "click", by_ref()), "Count: 1");
    assert_has(second(2, "click", add_one()), "CONTROLLER_BUSY");
    first(3, "control", json!({"action": "release"}));

    assert_has(server.call("?client=a", 2, "click", add_one()), "Count: 2");
    assert_has(server.call("?client=b", 1, "click", add_one()), "CONTROLLER_BUSY");
    assert_eq!(app.values("Count"), [1, 2]);
}

#[test]
fn a_retried_request_does_not_click_twice() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let server = Server::start(&mut desktop.deskhand(&[]), &[]);
    assert_has(server.call("", 1, "click", add_one()), "Count: 1");
    assert_has(server.call("", 1, "click", add_one()), "not done again");
    assert_has(server.call("", 2, "click", add_one()), "Count: 2");

    // The stream breaks after the click, which also cancels the call, and the client tries again under a new id.
    let code = r#"const win = await computer.window({title: "Witness"});
        await win.locator('button "Add one"').click();
        await expect(win.locator('"Never"')).toBeVisible({timeout: 200000});"#;
    let slow = || json!({"code": code, "timeout": 200});
    let broken = server.begin("", &[], 3, "run", slow());
    until("the third click", || app.value("Count") == 3);
    drop(broken);
    assert_has(server.call("", 4, "run", slow()), "not done again");
    assert_eq!(app.values("Count"), [1, 2, 3]);
}
