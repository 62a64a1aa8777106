//! The MCP server: its tools, and who is calling them.

mod call;
mod http;
mod retry;
mod stdio;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{Context, Driver, Result};
use deskhand_dialects::{Desk, Dialect, Impact, Name, Tool};
use deskhand_engine::Engine;
use parking_lot::Mutex;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::options::{self, Options};
use crate::shutdown;

/// How long a client without a session is remembered after its last call.
const CLIENT_IDLE: Duration = Duration::from_secs(30 * 60);

type Request = RequestContext<RoleServer>;

#[derive(clap::Args)]
pub struct Args {
    /// Offer another product's tools in place of deskhand's own
    #[arg(long, value_name = "NAME", value_parser = options::dialect(), ignore_case = true, default_value_t)]
    dialect: Name,
    #[command(flatten)]
    http: http::Args,
}

/// `deskhand mcp`.
pub fn run(args: Args, options: &Options) -> Result<()> {
    let server = Arc::new(Server {
        engine: options.engine()?,
        options: options.clone(),
        dialect: args.dialect,
        tools: args.dialect.dialect().tools(None),
        sessionless: Mutex::default(),
    });
    match args.http.address.is_some() {
        true => shutdown::run(http::serve(args.http, server)),
        false => shutdown::run(stdio::serve(Handler::new(server))),
    }
}

struct Server {
    engine: Arc<Engine>,
    options: Options,
    dialect: Name,
    tools: Vec<Tool>,
    /// The HTTP clients of the protocol's 2026 era, which has no sessions, and when each last called.
    sessionless: Mutex<HashMap<String, (Arc<Client>, Instant)>>,
}

/// One agent, with its own refs, frames and leases.
struct Client {
    driver: Arc<dyn Driver>,
    dialect: Box<dyn Dialect>,
    questions: call::Questions,
    retries: retry::Retries,
}

impl Client {
    fn desk<'a>(&'a self, context: &'a Context) -> Desk<'a> {
        Desk { driver: &*self.driver, context }
    }
}

/// Serves stdio, one HTTP session, or one HTTP request without a session.
struct Handler {
    server: Arc<Server>,
    client: Mutex<Option<Arc<Client>>>,
}

impl Handler {
    fn new(server: Arc<Server>) -> Self {
        Self { server, client: Mutex::default() }
    }

    fn client(&self, request: &Request) -> std::result::Result<Arc<Client>, ErrorData> {
        let (server, mut own) = (&self.server, self.client.lock());
        if let Some(client) = &*own {
            return Ok(client.clone());
        }
        let program = request.client_info().map_or_else(|| "an MCP client".to_owned(), |info| info.name);
        let new = || -> std::result::Result<_, ErrorData> {
            let name: String = program.chars().filter(|letter| !letter.is_control()).take(60).collect();
            let driver = server.options.stack(server.engine.session(&name, server.options.policy.clone()));
            Ok(Arc::new(Client {
                driver: driver.map_err(|error| ErrorData::internal_error(error.to_string(), None))?,
                dialect: server.dialect.dialect(),
                questions: call::Questions::default(),
                retries: retry::Retries::default(),
            }))
        };
        let Some(caller) = http::sessionless_caller(request) else { return Ok(own.insert(new()?).clone()) };
        let (key, mut known) = (format!("{caller} {program}"), server.sessionless.lock());
        known.retain(|_, (_, last_call)| last_call.elapsed() < CLIENT_IDLE);
        let client = known.get(&key).map_or_else(new, |(client, _)| Ok(client.clone()))?;
        known.insert(key, (client.clone(), Instant::now()));
        Ok(client)
    }
}

fn listed(tool: Tool) -> model::Tool {
    let hints = model::ToolAnnotations::new().read_only(tool.impact == Impact::Reads);
    let hints = if tool.impact == Impact::Harmless { hints.destructive(false) } else { hints };
    model::Tool::new(tool.name, tool.description, tool.schema).with_annotations(hints)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(model::ServerCapabilities::builder().enable_tools().build())
            .with_server_info(model::Implementation::new("deskhand", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.server.dialect.dialect().instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: Request,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let client = self.client(&request)?;
        client.retries.forget();
        let list = move || client.dialect.tools(Some(client.desk(&Context::default())));
        let tools = tokio::task::spawn_blocking(list).await;
        let tools = tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(listed).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Request,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.server.tools.iter().find(|tool| tool.name == call.name) else {
            let names: Vec<_> = self.server.tools.iter().map(|tool| tool.name).collect();
            let message = format!("there is no tool \"{:.40}\"; the tools are {}", call.name, names.join(", "));
            return Err(ErrorData::invalid_params(message, None));
        };
        Ok(call::answer(self.client(&request)?, tool, call, &request).await)
    }
}
