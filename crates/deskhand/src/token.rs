//! Bearer tokens, for the servers that listen on a port.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use axum::http::header;
use base64::prelude::*;
use deskhand_core::{Code, Result, home};

pub fn random_token() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

/// The MCP server's token, made on first use, and where clients find it.
pub fn kept_token() -> Result<(String, String)> {
    if let Some(token) = std::env::var("DESKHAND_TOKEN").ok().filter(|token| !token.trim().is_empty()) {
        return Ok((token.trim().to_owned(), "bearer token in DESKHAND_TOKEN".to_owned()));
    }
    let path = home::folder("http")?.join("token");
    let read_or_make = || -> std::io::Result<String> {
        let mut file = std::fs::File::options().create(true).read(true).append(true).open(&path)?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        file.lock()?;
        let mut token = std::io::read_to_string(&file)?.trim().to_owned();
        if token.is_empty() {
            token = random_token();
            file.write_all(token.as_bytes())?;
        }
        Ok(token)
    };
    let token = read_or_make().map_err(|error| {
        Code::PermissionDenied.because(format!("cannot keep a token in {}: {error}", path.display()))
    })?;
    Ok((token, format!("bearer token in {}", path.display())))
}

pub fn bears(request: &axum::extract::Request, token: &str) -> bool {
    let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given =
        header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim());
    // Keyed hashes are compared first, so that the time taken says nothing of the token.
    let key = RandomState::new();
    key.hash_one(token) == key.hash_one(given) && token == given
}
