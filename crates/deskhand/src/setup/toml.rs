//! Codex's settings, in TOML.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Entry, HAS_URL, NAME};

pub fn register(text: &str, entry: &Entry) -> Result<(String, Vec<String>), String> {
    let mut document = text.parse::<DocumentMut>().map_err(|error| error.to_string())?;
    let mut header_less = Table::new();
    header_less.set_implicit(true);
    let servers = document.entry("mcp_servers").or_insert(header_less.into());
    let empty = if servers.is_inline_table() { value(toml_edit::InlineTable::new()) } else { Item::from(Table::new()) };
    let server = servers.as_table_like_mut().ok_or("its `mcp_servers` is not a table")?.entry(NAME).or_insert(empty);
    let server = server.as_table_like_mut().ok_or("its `mcp_servers.deskhand` is not a table")?;
    if server.contains_key("url") {
        return Err(HAS_URL.into());
    }
    let old = server.get("args").and_then(Item::as_array).into_iter().flatten();
    let old: Vec<_> = old.filter_map(|word| Some(word.as_str()?.to_owned())).collect();
    let args = entry.arguments(old.clone());
    if server.get("command").and_then(Item::as_str) != Some(&entry.command) {
        *server.entry("command").or_insert(Item::None) = value(&entry.command);
    }
    if args != old {
        *server.entry("args").or_insert(Item::None) = value(Array::from_iter(&args));
    }
    // The editor writes every line end as \n.
    let new = document.to_string();
    Ok((if text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new }, args))
}
