//! Puts the engine's question to the user through the client, in either era of the protocol.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitResult, ElicitationAction,
    InputRequest, InputRequiredResult, ProtocolVersion, RequestStateCodec, SealOptions,
    ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::json;

use crate::engine::{Answer, Question, Scope};

pub const CANNOT_ASK: Answer = Answer::Missing("this host cannot ask the user");
pub const STALE: Answer =
    Answer::Missing("the answer given has expired, was used before or is for another call");

const ELSEWHERE: Answer = Answer::Missing("the question was answered elsewhere");

/// A late answer must still find its running job, or the repeated call would start a second one.
const RUNNING_JOB_PATIENCE: Duration = Duration::from_secs(7 * 24 * 3600);
const REQUEST_KEY: &str = "approval";
const ONCE: &str = "once";
const UNTIL_EXIT: &str = "until the server ends";
const ALWAYS: &str = "always";
/// Past this number, the oldest open question can no longer be answered.
const MOST_OPEN: usize = 128;

pub fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let declared = context
        .client_capabilities()
        .and_then(|all| all.elicitation);
    declared.is_some_and(|elicitation| elicitation.supports_form())
}

/// Says whether the client answers by repeating its call.
pub fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    let first = ProtocolVersion::V_2026_07_28;
    let version = context.protocol_version();
    version.is_some_and(|version| version.as_str() >= first.as_str())
}

/// The boolean is required because some hosts accept a form without one and show it to nobody.
pub fn form(question: &Question, prompt: &str) -> Option<ElicitRequest> {
    let mut scopes = vec![ONCE, UNTIL_EXIT];
    let lasting = match question.rules_to_save() {
        Some(_) => {
            scopes.push(ALWAYS);
            format!("\"{UNTIL_EXIT}\" keeps those rules for that long.")
        }
        None => match question.paths_to_open() {
            Some(paths) => format!("\"{UNTIL_EXIT}\" covers this exact call, and keeps:\n{paths}"),
            None => format!("\"{UNTIL_EXIT}\" covers only this exact call."),
        },
    };
    let title = if question.is_from_running_job() {
        "Let it go on"
    } else {
        "Run this command"
    };
    let mut params = json!({
        "mode": "form",
        "message": format!("{prompt}\n{lasting}"),
        "requestedSchema": {
            "type": "object",
            "properties": {
                "approve": {"type": "boolean", "title": title},
                "scope": {"type": "string", "title": "Allow it", "enum": scopes, "default": ONCE},
            },
            "required": ["approve"],
        },
    });
    if question.offers_push() {
        params["requestedSchema"]["properties"]["push"] =
            json!({"type": "boolean", "title": "Also let it push there", "default": false});
    }
    serde_json::from_value(params).ok().map(ElicitRequest::new)
}

/// Asks with a request of our own, as revisions up to 2025-11-25 do.
pub async fn ask(
    context: &RequestContext<RoleServer>,
    form: ElicitRequest,
    patience: Duration,
    is_settled: impl Fn() -> bool,
) -> Answer {
    let (request, options) = (
        ServerRequest::ElicitRequest(form),
        PeerRequestOptions::no_options(),
    );
    let Ok(mut sent) = context
        .peer
        .send_cancellable_request(request, options)
        .await
    else {
        return CANNOT_ASK;
    };
    let settled = async {
        while !is_settled() {
            tokio::time::sleep(Answer::LOOK_INTERVAL).await;
        }
    };
    let answer = tokio::select! {
        biased;
        () = context.ct.cancelled() => Answer::CANCELLED,
        response = &mut sent.rx => return match response {
            Ok(Ok(ClientResult::ElicitResult(result))) => read(&result),
            _ => CANNOT_ASK,
        },
        () = tokio::time::sleep(patience) => Answer::UNANSWERED,
        () = settled => ELSEWHERE,
    };
    // This takes the prompt off the screen, if the client is still there.
    let _ = sent.cancel(None).await;
    answer
}

fn read(result: &ElicitResult) -> Answer {
    let field = |name| result.content.as_ref()?.get(name);
    let approves = field("approve").and_then(|value| value.as_bool());
    match (&result.action, approves) {
        (ElicitationAction::Accept, Some(true)) => {
            let yes = match field("push").and_then(|value| value.as_bool()) {
                Some(true) => Answer::AlsoPush,
                _ => Answer::Yes,
            };
            yes(match field("scope").and_then(|value| value.as_str()) {
                Some(UNTIL_EXIT) => Scope::UntilExit,
                Some(ALWAYS) => Scope::Always,
                _ => Scope::Once,
            })
        }
        (ElicitationAction::Accept, Some(false)) | (ElicitationAction::Decline, _) => Answer::No,
        (ElicitationAction::Accept, None) => Answer::Missing("the host gave neither yes nor no"),
        _ => Answer::CANCELLED,
    }
}

/// Questions sent as `input_required`. The signed `requestState` holds only a question's number,
/// and answering takes the question out of here, so a state works once.
#[derive(Default)]
pub struct OpenQuestions {
    codec: OnceLock<Option<RequestStateCodec>>,
    open: Mutex<Open>,
}

#[derive(Default)]
struct Open {
    last_number: u64,
    questions: VecDeque<(u64, Question)>,
}

impl OpenQuestions {
    pub fn open(
        &self,
        call: &CallToolRequestParams,
        question: &Question,
        form: ElicitRequest,
        patience: Duration,
    ) -> Option<InputRequiredResult> {
        let codec = self.codec()?;
        let mut open = self.lock();
        open.last_number += 1;
        let number = open.last_number;
        if open.questions.len() == MOST_OPEN {
            open.questions.pop_front();
        }
        open.questions.push_back((number, question.clone()));
        let binding = binding(call);
        let patience = question
            .waiter
            .as_ref()
            .map_or(patience, |_| RUNNING_JOB_PATIENCE);
        let options = SealOptions::new().associated_data(&binding).ttl(patience);
        let state = codec.seal_with(&number.to_le_bytes(), &options);
        let requests = [(REQUEST_KEY.to_owned(), InputRequest::Elicitation(form))];
        Some(InputRequiredResult::new(Some(requests.into()), Some(state)))
    }

    /// The question that a repeated call answers, if its state is ours, fresh and for this call.
    pub fn close(&self, call: &CallToolRequestParams) -> Option<(Question, Answer)> {
        let state = call.request_state.as_ref()?;
        let payload = self.codec()?.open_with(state, &binding(call)).ok()?;
        let number = u64::from_le_bytes(payload.try_into().ok()?);
        let questions = &mut self.lock().questions;
        let index = questions.iter().position(|(open, _)| *open == number)?;
        let (_, question) = questions.remove(index)?;
        let response = call
            .input_responses
            .as_ref()
            .and_then(|all| all.get(REQUEST_KEY));
        let result = response.and_then(|value| serde_json::from_value(value.clone()).ok());
        Some((question, result.as_ref().map_or(Answer::CANCELLED, read)))
    }

    fn codec(&self) -> Option<&RequestStateCodec> {
        let create = || {
            let mut key = [0; 32];
            getrandom::fill(&mut key).ok()?;
            RequestStateCodec::try_new(key).ok()
        };
        self.codec.get_or_init(create).as_ref()
    }

    fn lock(&self) -> MutexGuard<'_, Open> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The tool and its arguments, in whatever order the client writes their keys.
fn binding(call: &CallToolRequestParams) -> Vec<u8> {
    let mut call = json!([call.name, call.arguments]);
    call.sort_all_objects();
    call.to_string().into_bytes()
}
