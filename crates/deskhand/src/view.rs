//! `deskhand view`: a private desktop and its agents' steps in the browser, with the person's own input.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use deskhand_core::command::{Command, Screenshot};
use deskhand_core::{Code, Context, Driver, Result, home};
use deskhand_desktop::Named;
use deskhand_engine::{Engine, Session, StopSwitch};
use deskhand_trace::{Feed, pages};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::options::Options;
use crate::shutdown::{self, Running, internal};
use crate::terminal::say;
use crate::token::{bears, random_token};
use crate::{platform, traces};

const KEPT_STEPS: usize = 500;

#[derive(clap::Args)]
pub struct Args {
    /// Default: the one that --desktop names, else the only one that runs
    name: Option<String>,
    /// On 127.0.0.1. Default: a free one
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

struct Viewer {
    name: String,
    token: String,
    person: Session,
    stop: StopSwitch,
    steps: Mutex<Steps>,
}

struct Steps {
    feed: Feed,
    latest: VecDeque<Value>,
    count: usize,
}

fn choose(name: Option<String>) -> Result<Named> {
    if let Some(name) = name.filter(|name| !name.eq_ignore_ascii_case("private")) {
        return deskhand_desktop::named(&name);
    }
    match &deskhand_desktop::list()?[..] {
        [only] => Ok(only.clone()),
        [] => Err(Code::NoDesktop.because("no private desktop runs; start one with `deskhand desktop start NAME`")),
        several => {
            let names: Vec<_> = several.iter().map(|desktop| desktop.name.as_str()).collect();
            Err(Code::Ambiguous.because(format!("several desktops run; name one of {}", names.join(", "))))
        }
    }
}

pub fn run(args: Args, options: &Options) -> Result<()> {
    let desktop = choose(args.name.or(options.desktop.clone()))?;
    // In a home of its own, the person's input is bound by neither the agents' leases nor the stop switch.
    let own = tempfile::Builder::new().prefix("deskhand-view-").tempdir().map_err(internal)?;
    let engine = Engine::new(own.path().join("home"), platform::connector(Some(&desktop.name)));
    let feed = Feed::open(&desktop.variables.0["DISPLAY"])?;
    let viewer = Arc::new(Viewer {
        name: desktop.name,
        token: random_token(),
        person: engine.session("deskhand view", options.policy.clone()),
        stop: StopSwitch::new(&home::root()?),
        steps: Mutex::new(Steps { feed, latest: VecDeque::new(), count: 0 }),
    });
    shutdown::run(async {
        let listener = tokio::net::TcpListener::bind(("127.0.0.1", args.port)).await.map_err(|error| {
            Code::InvalidArgument.because(format!("cannot listen on port {}: {error}; leave --port out", args.port))
        })?;
        let address = format!("http://{}/#{}", listener.local_addr().map_err(internal)?, viewer.token);
        say(format!("desktop {} is at {address}\nCtrl+C ends the view, and leaves the desktop running", viewer.name));
        if !args.no_open {
            // Other users can read a browser's command line, so the token goes through a file.
            let door = own.path().join("view.html");
            traces::write_private(&door, &format!(r#"<meta http-equiv="refresh" content="0;url={address}">"#))?;
            traces::browse(&door);
        }
        let page = ([(header::X_FRAME_OPTIONS, "DENY")], Html(pages::view()));
        let routes = axum::Router::new()
            .route("/api/{action}", post(answer))
            .route_layer(middleware::from_fn_with_state(viewer.clone(), admit))
            .route("/", get(page))
            .with_state(viewer);
        axum::serve(listener, routes).await.map_err(internal)
    })
}

async fn admit(State(viewer): State<Arc<Viewer>>, request: Request, next: Next) -> Response {
    if bears(&request, &viewer.token) {
        return next.run(request).await;
    }
    (StatusCode::UNAUTHORIZED, "Open the whole address that `deskhand view` printed.").into_response()
}

async fn answer(State(viewer): State<Arc<Viewer>>, Path(action): Path<String>, Json(args): Json<Value>) -> Response {
    let work = move || {
        let context = Context::default();
        Running::begin(&context.cancel).run(|| viewer.answer(&action, args, &context))
    };
    match tokio::task::spawn_blocking(work).await.map_err(internal).flatten() {
        Ok(value) => Json(value).into_response(),
        Err(error) => (StatusCode::CONFLICT, error.message).into_response(),
    }
}

impl Viewer {
    fn answer(&self, action: &str, mut args: Value, context: &Context) -> Result<Value> {
        match action {
            "stop" => self.stop.stop().map(|()| Value::Null),
            "resume" => self.stop.resume().map(|_| Value::Null),
            "steps" => {
                let steps = &mut *self.steps.lock();
                let news = steps.feed.news();
                steps.count += news.len();
                steps.latest.extend(news);
                steps.latest.drain(..steps.latest.len().saturating_sub(KEPT_STEPS));
                let unseen = steps.count.saturating_sub(args["seen"].as_u64().unwrap_or(0) as usize);
                let news: Vec<_> = steps.latest.iter().skip(steps.latest.len().saturating_sub(unseen)).collect();
                Ok(json!({"name": self.name, "stopped": self.stop.is_stopped(), "steps": news, "count": steps.count}))
            }
            "screen" => {
                let shot = Screenshot { display: Some("all".into()), max_size: Some(4096), ..Screenshot::default() };
                let image = self.person.execute(&shot.into(), context)?.image;
                let mut hasher = DefaultHasher::new();
                image.as_ref().map(|image| &image.data).hash(&mut hasher);
                let tag = hasher.finish().to_string();
                Ok(json!({"image": image.filter(|_| args["seen"] != tag), "tag": tag}))
            }
            "click" | "drag" | "scroll" | "type" | "key" if args.is_object() => {
                (args["display"], args["quiet"]) = ("all".into(), true.into());
                self.person.execute(&Command::parse(action, args)?, context).map(|_| Value::Null)
            }
            _ => Err(Code::InvalidArgument.because("the page has no such action")),
        }
    }
}
