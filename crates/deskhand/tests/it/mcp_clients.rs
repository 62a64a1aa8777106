//! The server under the protocol's own SDKs and suites, which xtask installs.

use std::path::{Path, PathBuf};

use deskhand_dialects::Name;
use deskhand_testkit::{Run, Toolkit};
use strum::VariantNames;

use crate::http::Server;

const ERAS: [&str; 2] = ["legacy", "2026-07-28"];

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

#[test]
#[ignore = "needs the SDKs; `cargo xtask test` installs them and runs it"]
fn official_sdks_drive_an_app_over_stdio_and_http_in_both_eras() {
    let desktop = crate::desktop();
    let app = desktop.witness(Toolkit::Gtk3);
    let server = Server::start(desktop.deskhand(&[]).env("DESKHAND_TAKEOVER", "ask"), &[]);
    let clients = [
        vec![path("../../target/venv/mcp/bin/python"), path("tests/clients/client.py")],
        vec!["node".into(), path("tests/clients/client.mjs"), path("../../target/npm/mcp-client")],
    ];
    let mut count = 0;
    for client in &clients {
        for era in ERAS {
            for transport in [vec![crate::BINARY], vec![&server.url(), &server.token]] {
                let mut command = desktop.command(&client[0]);
                let printed =
                    command.args(&client[1..]).arg(era).args(&transport).env("DESKHAND_TAKEOVER", "ask").run().ok();
                count += 1;
                assert!(printed.contains(&format!("Count: {count}")), "{client:?} {era} {transport:?}: {printed}");
                app.expect("Count", count);
            }
        }
    }
}

#[test]
#[ignore = "needs Node 24; run `cargo xtask mcp`"]
fn official_suites_find_no_fault() {
    let desktop = crate::desktop();
    let program = |folder: &str, name: &str| {
        desktop.command(path(&format!("../../target/npm/{folder}/node_modules/.bin/{name}")))
    };
    // The suite cannot send a token.
    let server = Server::start(&mut desktop.deskhand(&[]), &["--no-auth"]);
    for scenario in ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"] {
        program("mcp-suites", "conformance")
            .args(["server", "--url", &server.url(), "--scenario", scenario])
            .run()
            .ok();
    }
    for scenario in
        ["server-stateless", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection", "caching"]
    {
        let mut suite = program("mcp-suites-2026", "conformance");
        suite.args(["server", "--url", &server.url(), "--scenario", scenario, "--spec-version", ERAS[1]]);
        suite.arg("--expected-failures").arg(path("tests/clients/not-applicable.yml")).run().ok();
    }
    for dialect in Name::VARIANTS {
        for era in ["legacy", "modern"] {
            let mut inspector = program("mcp-suites", "mcp-inspector");
            inspector.args(["--cli", crate::BINARY, "mcp", "--desktop", "test", "--dialect", dialect, "--"]);
            let listed = inspector.args(["--method", "tools/list", "--strict", "--protocol-era", era]).run().json();
            assert!(listed["tools"][0]["name"].is_string(), "{dialect} {era}: {listed}");
        }
    }
}
