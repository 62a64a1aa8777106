//! One tool call: its thread, its cancellation, its progress, and its questions to the person.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use deskhand_core::{Answer, Ask, Cancel, Code, Context, Deadline, Sent};
use deskhand_dialects::{Content, Impact, Reply, Tool};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ElicitRequest, ElicitRequestParams,
    ElicitationSchema, InputRequest, InputRequiredResult, ProgressNotificationParam,
};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinHandle;

use super::{Client, Request, http};
use crate::shutdown::{Running, internal};

const PROGRESS_EVERY: Duration = Duration::from_secs(1);
const CONSENT: &str = "allow";

struct Call {
    work: JoinHandle<Reply>,
    cancel: Cancel,
    questions: UnboundedReceiver<Question>,
}

struct Question {
    text: String,
    deadline: Deadline,
    answer: mpsc::Sender<Answer>,
}

/// In the protocol's 2026 era a question ends the request, and the client makes another with the answer. Meanwhile
/// the call waits here, under a random handle, so that no step of it is done twice.
#[derive(Default)]
pub(super) struct Questions(Mutex<HashMap<String, (Call, Question)>>);

pub(super) async fn answer(
    client: Arc<Client>,
    tool: &Tool,
    params: CallToolRequestParams,
    request: &Request,
) -> CallToolResponse {
    let arguments = Value::from(params.arguments.unwrap_or_default());
    let attempt = match http::is_http(request) {
        true if tool.impact == Impact::Reads => {
            client.retries.forget();
            None
        }
        true => Some(client.retries.begin(tool.name, &arguments).await),
        false => None,
    };
    if let Some(earlier) = attempt.as_ref().and_then(|attempt| attempt.repeats(request)) {
        return complete(earlier);
    }
    let call = match params.request_state {
        None => start(client.clone(), tool.name, arguments, request),
        Some(handle) => {
            let Some((call, question)) = client.questions.0.lock().remove(&handle) else {
                let expired = "the question to the person has expired; look at the app before you call again";
                return complete(Code::Timeout.because(expired).sent(Sent::Maybe).into());
            };
            let response = params.input_responses.and_then(|mut responses| responses.remove(CONSENT));
            let _ = question.answer.send(response.as_ref().map_or(Answer::Unanswered, verdict));
            call
        }
    };
    match follow(call, request).await {
        Ok(reply) => {
            attempt.inspect(|attempt| attempt.ended(&reply, request));
            complete(reply)
        }
        Err((call, question)) => {
            let (handle, asking) = (crate::token::random_token(), ElicitRequest::new(form(&question)));
            let mut waiting = client.questions.0.lock();
            waiting.retain(|_, (call, _)| !call.work.is_finished());
            waiting.insert(handle.clone(), (call, question));
            let requests = [(CONSENT.to_owned(), InputRequest::Elicitation(asking))];
            InputRequiredResult::new(Some(requests.into()), Some(handle)).into()
        }
    }
}

fn start(client: Arc<Client>, tool: &'static str, arguments: Value, request: &Request) -> Call {
    let (asked, questions) = unbounded_channel();
    let ask: Ask = Arc::new(move |text: &str, deadline: Deadline| {
        let (answer, answered) = mpsc::channel();
        let _ = asked.send(Question { text: text.to_owned(), deadline, answer });
        answered.recv_timeout(deadline.left()).unwrap_or(Answer::Unanswered)
    });
    let elicitation = request.client_capabilities().and_then(|client| client.elicitation);
    let shows_forms = elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none());
    let context = Context { ask: shows_forms.then_some(ask), ..Context::default() };
    if request.ct.is_cancelled() {
        context.cancel.cancel();
    }
    let (cancel, running) = (context.cancel.clone(), Running::begin(&context.cancel));
    let work = move || running.run(|| Ok(client.dialect.call(client.desk(&context), tool, arguments))).into();
    Call { work: tokio::task::spawn_blocking(work), cancel, questions }
}

/// Stays with a call until it has a reply, or a question that must end the request.
async fn follow(mut call: Call, request: &Request) -> Result<Reply, (Call, Question)> {
    let progress = request.meta.get_progress_token();
    let mut ticks = 0.0;
    loop {
        tokio::select! {
            reply = &mut call.work => {
                return Ok(reply.unwrap_or_else(|error| internal(error).sent(Sent::Maybe).into()));
            }
            () = request.ct.cancelled(), if !call.cancel.is_cancelled() => call.cancel.cancel(),
            () = tokio::time::sleep(PROGRESS_EVERY), if progress.is_some() => {
                ticks += 1.0;
                if let Some(token) = progress.clone() {
                    let _ = request.peer.notify_progress(ProgressNotificationParam::new(token, ticks)).await;
                }
            }
            Some(question) = call.questions.recv() => {
                if request.protocol_version().is_some_and(|version| !version.has_initialize()) {
                    return Err((call, question));
                }
                let _ = question.answer.send(elicit(&question, request).await);
            }
        }
    }
}

async fn elicit(question: &Question, request: &Request) -> Answer {
    let asking = request.peer.create_elicitation_with_timeout(form(question), Some(question.deadline.left()));
    match request.ct.run_until_cancelled(asking).await {
        Some(Ok(response)) => verdict(&json!(response)),
        Some(Err(rmcp::ServiceError::McpError(_))) => Answer::NoUi,
        _ => Answer::Unanswered,
    }
}

/// The form has a field because some clients accept an empty one without showing it.
fn form(question: &Question) -> ElicitRequestParams {
    let field = ElicitationSchema::builder().required_bool_with(CONSENT, |field| field.title("Allow"));
    let requested_schema = field.build_unchecked();
    ElicitRequestParams::FormElicitationParams { meta: None, message: question.text.clone(), requested_schema }
}

fn verdict(response: &Value) -> Answer {
    let granted = response["action"] == "accept" && response["content"][CONSENT] == true;
    if granted { Answer::Granted } else { Answer::Denied }
}

fn complete(reply: Reply) -> CallToolResponse {
    let block = |content| match content {
        Content::Text { text } => ContentBlock::text(text),
        Content::Image { data, mime_type } => ContentBlock::image(data, mime_type),
    };
    let notice = reply.notice.map(|notice| ContentBlock::text(format!("note: {notice}")));
    let blocks = reply.content.into_iter().map(block).chain(notice).collect();
    if reply.is_error { CallToolResult::error(blocks) } else { CallToolResult::success(blocks) }.into()
}
