//! `deskhand setup` and `deskhand completions`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use deskhand_testkit::{Mcp, Run, Value, json};

#[test]
fn each_client_gets_a_server_that_starts() {
    let home = crate::home();
    for (client, file, key) in [
        ("claude-code", ".claude.json", "mcpServers"),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"),
        ("Cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".config/Code/User/mcp.json", "servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
    ] {
        home.deskhand(&["setup", client, "--deny", "a \"b\\"]).run().ok();
        let settings: Value = serde_json::from_slice(&fs::read(home.path().join(file)).unwrap()).unwrap();
        let server = &settings[key]["deskhand"];
        assert_eq!(server["args"], json!(["mcp", "--deny=a \"b\\"]));
        let args = server["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        let mcp = Mcp::start(home.command(server["command"].as_str().unwrap()).args(args));
        assert_eq!(mcp.server["serverInfo"]["name"], "deskhand");
    }
    home.deskhand(&["setup", "codex"]).run().ok();
    let expected = format!("[mcp_servers.deskhand]\ncommand = \"{}\"\nargs = [\"mcp\"]\n", crate::BINARY);
    assert_eq!(fs::read_to_string(home.path().join(".codex/config.toml")).unwrap(), expected);
}

#[test]
fn the_rest_of_the_settings_stays_as_it_was() {
    let home = crate::home();
    let (real, link) = (home.path().join("real"), home.path().join("link"));
    symlink(&real, &link).unwrap();
    let json = |command: &str, launcher: &str| {
        let own = format!(r#"{{"command": "{command}", "args": [{launcher}"mcp", "--deny=x"], "env": {{"A": "1"}}}}"#);
        format!(
            "\u{feff}// mine\r\n{{\r\n\t\"n\": 1.50e3,\r\n\t\"mcpServers\": {{\"é\": {{}}, \"deskhand\": {own},}}\r\n}}"
        )
    };
    let toml = "# mine\r\nmodel = 'o' # why\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n";
    let added = format!("{toml}\r\n[mcp_servers.deskhand]\r\ncommand = \"{}\"\r\nargs = [\"mcp\"]\r\n", crate::BINARY);
    let inline = format!("mcp_servers = {{deskhand = {{ command = \"{}\", args = [\"mcp\"] }}}}\n", crate::BINARY);
    for (client, before, after) in [
        ("cursor", json("old", ""), json(crate::BINARY, "")),
        ("cursor", json("uvx", "\"deskhand\", "), json(crate::BINARY, "")),
        ("codex", toml.into(), added),
        ("codex", inline.clone(), inline),
    ] {
        fs::write(&real, before).unwrap();
        fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        home.deskhand(&["setup", client, "--file", "link"]).run().ok();
        assert!(home.deskhand(&["setup", client, "--file", "link"]).run().ok().contains("already has"));
        assert_eq!(fs::read_to_string(&real).unwrap(), after);
        assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    }
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    let home = crate::home();
    for (client, content, why) in [
        ("gemini", &b"{\n\"a\": 1\n\"b\": 2}"[..], "line"),
        ("gemini", b"[]", "not a JSON object"),
        ("gemini", b"{\"mcpServers\": [1]}", "`mcpServers` is not an object"),
        ("gemini", b"{\"a\": \"\xe9\"}", "UTF-8"),
        ("vscode", b"{\"servers\": {\"deskhand\": {\"url\": \"x\"}}}", "connects to a URL"),
        ("codex", b"model = ", "line 1"),
        ("codex", b"mcp_servers = 1", "not a table"),
    ] {
        fs::write(home.path().join("file"), content).unwrap();
        home.deskhand(&["setup", client, "--file", "file"]).run().fails(why);
        assert_eq!(fs::read(home.path().join("file")).unwrap(), content);
    }
}

#[test]
fn bash_completes_tools_and_their_flags() {
    let home = crate::home();
    let script = home.deskhand(&["completions", "bash"]).run().ok();
    let ask = "COMP_WORDS=(deskhand click --tar); COMP_CWORD=2; _deskhand deskhand --tar click; echo $COMPREPLY";
    assert_eq!(home.command("bash").run_with(&format!("{script}\n{ask}")).ok(), "--target\n");
}
