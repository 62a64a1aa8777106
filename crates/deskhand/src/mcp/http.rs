//! MCP over Streamable HTTP, behind a bearer token and checks of Origin and Host.

use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use axum::body::Body;
use axum::extract::{ConnectInfo, State};
use axum::http::{StatusCode, header, request::Parts};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use deskhand_core::{Code, Result, limits};
use futures_util::StreamExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::{CLIENT_IDLE, Handler, Request, Server};
use crate::shutdown::internal;
use crate::token::{bears, kept_token};

#[derive(clap::Args)]
#[group(id = "http")]
pub struct Args {
    /// Serve Streamable HTTP at /mcp in place of stdio. A port alone listens on 127.0.0.1
    #[arg(long = "http", value_name = "ADDR")]
    pub address: Option<String>,
    /// Another name or address by which clients reach this machine
    #[arg(long, value_name = "HOST", requires = "address")]
    allow_host: Vec<String>,
    /// Ask for no token, so that every user of this machine can drive the desktop. Loopback addresses only
    #[arg(long, requires = "address")]
    no_auth: bool,
}

/// Lives as long as the client can still receive the response.
#[derive(Clone)]
struct Listening(Weak<()>);

pub(super) async fn serve(args: Args, server: Arc<Server>) -> Result<()> {
    let given = args.address.unwrap_or_default();
    let port_only = given.trim().trim_start_matches(':').parse::<u16>().map(|port| format!("127.0.0.1:{port}"));
    let listener =
        tokio::net::TcpListener::bind(port_only.as_deref().unwrap_or(given.trim())).await.map_err(|error| {
            Code::InvalidArgument.because(format!("cannot listen on {given:?}: {error}; give a free PORT or HOST:PORT"))
        })?;
    let address = listener.local_addr().map_err(internal)?;
    if args.no_auth && !address.ip().is_loopback() {
        return Err(Code::NotAllowed.because("--no-auth would open the desktop to the network; listen on 127.0.0.1"));
    }
    let (token, access) = if args.no_auth {
        (None, "no token".to_owned())
    } else {
        kept_token().map(|(token, place)| (Some(token), place))?
    };

    let own = address.to_string().rsplit_once(':').map(|(host, _)| host.to_owned());
    let hosts: Vec<_> = ["localhost", "127.0.0.1", "[::1]"].map(String::from).into_iter().chain(own).collect();
    let config = StreamableHttpServerConfig::default()
        .with_allowed_origins(hosts.iter().map(|host| format!("http://{host}:{}", address.port())))
        .with_allowed_hosts(hosts.iter().chain(&args.allow_host))
        .with_max_request_body_bytes(limits::REQUEST);
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(CLIENT_IDLE);
    let service = StreamableHttpService::new(move || Ok(Handler::new(server.clone())), Arc::new(sessions), config);
    let routes = axum::Router::new().route_service("/mcp", service).layer(middleware::from_fn_with_state(token, admit));

    eprintln!("listening on http://{address}/mcp ({access})");
    // A reply goes out in several pieces, and each would wait 40 ms for the one before.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).await.map_err(internal)
}

async fn admit(State(token): State<Option<String>>, mut request: axum::extract::Request, next: Next) -> Response {
    if token.is_some_and(|token| !bears(&request, &token)) {
        let why = "send the header `Authorization: Bearer TOKEN`; the server said at its start where the token is\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], why).into_response();
    }
    let listening = Arc::new(());
    request.extensions_mut().insert(Listening(Arc::downgrade(&listening)));
    let while_read = move |_: &_| _ = &listening;
    next.run(request).await.map(|body| Body::from_stream(body.into_data_stream().inspect(while_read)))
}

pub(super) fn is_http(request: &Request) -> bool {
    request.extensions.get::<Parts>().is_some()
}

/// False once the request was cancelled or its connection broke.
pub(super) fn is_listening(request: &Request) -> bool {
    let listening = request.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Listening>());
    !request.ct.is_cancelled() && listening.is_some_and(|listening| listening.0.strong_count() > 0)
}

/// What tells HTTP clients without a session apart, besides their program: their machine and their URL's query.
pub(super) fn sessionless_caller(request: &Request) -> Option<String> {
    let parts = request.extensions.get::<Parts>()?;
    let ConnectInfo(peer) = parts.extensions.get::<ConnectInfo<SocketAddr>>()?;
    let sessionless = request.protocol_version().is_some_and(|version| !version.has_initialize());
    sessionless.then(|| format!("{} {}", peer.ip(), parts.uri.query().unwrap_or_default()))
}
