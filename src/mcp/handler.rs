//! Answers MCP requests from the registry of tools: listing, calling, progress and cancellation.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, ContentBlock,
    GetTaskParams, GetTaskResult, Implementation, InitializeRequestParams, InitializeResult,
    ListToolsResult, MetaObject, PaginatedRequestParams, ProgressNotificationParam,
    ServerCapabilities, ServerConfig, ToolAnnotations, UpdateTaskParams,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::task::spawn_blocking;

use super::CallLimit;
use super::elicitation::{self, OpenQuestions};
use super::host_mode;
use super::tasks::{self, ToolStores};
use crate::engine::{self, Answer, Engine, Question};
use crate::os::Interrupt;
use crate::reply::FrontDoor;
use crate::store::debug;
use crate::store::tasks::TaskStoreError;
use crate::tools::{
    Call, CallError, JsonObject, Patience, Registry, Reply, Spellings, Tool, UnknownTool,
};

const RESULT_KEY: &str = "oarlock/result";
const OPENING: Duration = Duration::from_millis(20);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Handler {
    shared: Arc<Shared>,
    /// Over HTTP, `initialize` gives a client an engine of its own here. Other clients share one.
    own_engine: Option<OnceLock<Arc<Engine>>>,
    /// This engine serves the calls that the host says are read-only.
    read_only_engine: Arc<OnceLock<Arc<Engine>>>,
    is_read_only: bool,
}

pub(super) struct Shared {
    pub engine: Arc<Engine>,
    pub tools: Registry,
    pub stores: ToolStores,
    questions: OpenQuestions,
    call_limit: CallLimit,
    /// This is the limit of the client that called last, by its name.
    last_limit: Mutex<Option<(String, Option<Duration>)>>,
}

impl Handler {
    pub fn new(
        engine: Engine,
        tools: Registry,
        call_limit: CallLimit,
    ) -> Result<Self, TaskStoreError> {
        let shared = Arc::new(Shared {
            stores: ToolStores::open(engine.config(), &tools)?,
            engine: Arc::new(engine),
            tools,
            questions: OpenQuestions::default(),
            call_limit,
            last_limit: Mutex::default(),
        });
        tasks::resume(&shared)?;
        Ok(Self {
            shared,
            own_engine: None,
            read_only_engine: Arc::default(),
            is_read_only: false,
        })
    }

    /// Gives the handler for a new HTTP session, or for one request that has none.
    pub fn for_http_client(&self) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            own_engine: Some(OnceLock::new()),
            read_only_engine: Arc::default(),
            is_read_only: false,
        }
    }

    fn engine(&self) -> &Arc<Engine> {
        let own = self.own_engine.as_ref().and_then(OnceLock::get);
        let engine = own.unwrap_or(&self.shared.engine);
        match self.is_read_only {
            true => (self.read_only_engine).get_or_init(|| Arc::new(engine.read_only())),
            false => engine,
        }
    }

    /// Starts the clock of a call that has just arrived.
    fn patience(&self, context: &RequestContext<RoleServer>) -> Patience {
        let name = context.client_info().map(|it| it.name).unwrap_or_default();
        let mut last = (self.shared.last_limit.lock()).unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| *known != name);
        let (_, limit) = last.get_or_insert_with(|| {
            let limit = (self.shared.call_limit)(&name, &self.engine().config().workspace);
            debug!("the client {name:?} gives a call {limit:?}");
            (name, limit)
        });
        Patience::new(*limit)
    }

    /// Readies the engine between the opening of the session, which it would slow, and the first call.
    pub fn warm_in_background(&self) {
        let shared = Arc::clone(&self.shared);
        tokio::spawn(async move {
            tokio::time::sleep(OPENING).await;
            spawn_blocking(move || shared.engine.warm());
        });
    }

    pub fn release_temp(&self) {
        self.shared.engine.release_temp();
        self.read_only_engine.get().inspect(|it| it.release_temp());
    }

    fn definition(&self, tool: &dyn Tool) -> rmcp::model::Tool {
        let description = tool.describe(self.shared.engine.config());
        let mut definition = rmcp::model::Tool::new(
            tool.name().to_owned(),
            description.summary,
            description.input_schema,
        );
        definition.output_schema = description.output_schema.map(Arc::new);
        definition.annotations = description
            .is_read_only
            .then(|| ToolAnnotations::new().read_only(true).open_world(false));
        definition
    }

    /// Carries out a call, and repeats it once the user has approved what it asks about.
    async fn answer(
        &self,
        request: Arc<CallToolRequestParams>,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, UnknownTool> {
        let (engine, questions) = (self.engine(), &self.shared.questions);
        let (patience, time) = (engine.config().approvals.patience, self.patience(context));
        let mut answered = questions.close(&request);
        let is_stale = request.request_state.is_some() && answered.is_none();
        loop {
            let mut reply = self.attempt(&request, answered, time, context).await?;
            let Some(question) = reply.question.take() else {
                return Ok(tasks::respond(&self.shared, &request.name, reply, context).await);
            };
            // The host would stop a command that runs, if its call took too long.
            let patience = match question.waiter {
                Some(_) => time.at_most(Some(patience)).unwrap_or(patience),
                None => patience,
            };
            let answer = if is_stale {
                elicitation::STALE
            } else if !elicitation::can_ask(context) {
                elicitation::CANNOT_ASK
            } else {
                let form = match engine.approvals().prompt(&question) {
                    Ok(prompt) => elicitation::form(&question, &prompt),
                    Err(error) => return Ok(to_result(refusal(error.into())).into()),
                };
                match form {
                    Some(form) if elicitation::is_stateless(context) => {
                        match questions.open(&request, &question, form, patience) {
                            Some(input_required) => return Ok(input_required.into()),
                            None => elicitation::CANNOT_ASK,
                        }
                    }
                    Some(form) => {
                        let is_settled = || engine.approvals().is_settled(&question);
                        elicitation::ask(context, form, patience, is_settled).await
                    }
                    None => elicitation::CANNOT_ASK,
                }
            };
            answered = Some((question, answer));
        }
    }

    async fn attempt(
        &self,
        request: &Arc<CallToolRequestParams>,
        answered: Option<(Question, Answer)>,
        patience: Patience,
        context: &RequestContext<RoleServer>,
    ) -> Result<Reply, UnknownTool> {
        let interrupt = match Interrupt::new() {
            Ok(interrupt) => Arc::new(interrupt),
            Err(error) => {
                return Ok(Reply::error(format!(
                    "cannot take another call now: {error}; try again when one has returned, \
                     or start oarlock with a higher `ulimit -n`"
                )));
            }
        };
        let is_task = self.shared.stores.has_own(&request.name) && tasks::are_declared(context);
        let shares_session = self
            .own_engine
            .as_ref()
            .is_some_and(|it| it.get().is_none());
        let can_ask = elicitation::can_ask(context);
        let mut work = spawn_blocking({
            let (shared, interrupt) = (Arc::clone(&self.shared), Arc::clone(&interrupt));
            let (engine, request) = (Arc::clone(self.engine()), Arc::clone(request));
            let spellings: Spellings = context.extensions.get().cloned().unwrap_or_default();
            move || {
                let tool = shared.tools.find(&request.name)?;
                let arguments = request.arguments.clone().unwrap_or_default();
                let call = Call {
                    engine: &engine,
                    tools: &shared.tools,
                    interrupt: &interrupt,
                    is_task,
                    patience,
                    shares_session,
                    can_ask,
                    resumes: (answered.as_ref()).and_then(|it| Some(it.0.waiter.clone()?.job)),
                    spellings: &spellings,
                    door: shared.tools.front_door(tool),
                };
                debug!("call of {}", tool.name());
                let taken = answered.map(|(question, answer)| engine.answer(&question, answer));
                let remark = match taken.transpose() {
                    Ok(remark) => remark.flatten(),
                    Err(error) => return Ok(tool.unapproved(&call, arguments, error)),
                };
                let mut reply =
                    (tool.call(&call, arguments)).unwrap_or_else(|error| call.failure(error));
                reply.more_text.extend(remark);
                Ok(reply)
            }
        });
        let finished = tokio::select! {
            biased;
            finished = &mut work => finished,
            () = context.ct.cancelled() => {
                if is_withdrawn(context) {
                    interrupt.raise();
                }
                work.await
            }
        };
        let mut reply = finished.unwrap_or_else(|panic| {
            Ok(Reply::error(format!(
                "oarlock failed inside this call ({panic}); `ps` shows whether a job started"
            )))
        })?;
        let has_failed = (reply.result.as_ref())
            .is_some_and(|job| job["exit_code"].as_i64().is_some_and(|code| code != 0));
        if self.is_read_only && (has_failed || reply.is_error) {
            reply.more_text.push(host_mode::READ_ONLY.into());
        }
        // A cancellation that crosses the reply still withholds it.
        if is_withdrawn(context)
            && let Some(id) = reply.new_job.take()
        {
            let shared = Arc::clone(&self.shared);
            let _ = spawn_blocking(move || crate::tools::stop_job(&shared.engine, &id)).await;
        }
        Ok(reply)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools();
        let capabilities = if self.shared.stores.is_empty() {
            capabilities.build()
        } else {
            capabilities.enable_tasks().build()
        };
        let info = ServerConfig::new(capabilities).with_server_info(Implementation::new(
            env!("CARGO_PKG_NAME"),
            env!("CARGO_PKG_VERSION"),
        ));
        // The briefing is about grants, which a declared tool does not take.
        if self.shared.tools.has_only_declared() {
            return info;
        }
        info.with_instructions(format!(
            "{}\n{}",
            self.shared.tools.instructions(),
            self.shared
                .engine
                .sandbox_briefing(&self.shared.tools.whole_front_door())
        ))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        if let Some(own) = &self.own_engine {
            own.get_or_init(|| Arc::new(self.shared.engine.for_new_client()));
        }
        let mut greeting = self.negotiate_initialize(&request)?;
        // No revision that opens this way has extensions.
        greeting.capabilities.extensions = None;
        Ok(greeting)
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        tasks::get(&self.shared, request.task_id, &context).await
    }

    /// No task asks for input, so there is only its existence to confirm.
    async fn update_task(
        &self,
        request: UpdateTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        tasks::get(&self.shared, request.task_id, &context)
            .await
            .map(drop)
    }

    async fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        tasks::cancel(&self.shared, request.task_id, &context).await
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.shared.tools.iter().map(|tool| self.definition(tool));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let handler = Self {
            is_read_only: host_mode::is_read_only(&context),
            ..self.clone()
        };
        let response = tokio::select! {
            biased;
            response = handler.answer(Arc::new(request), &context) => response,
            never = report_progress(&context) => match never {},
        };
        response.map_err(|unknown| ErrorData::invalid_params(unknown.to_string(), None))
    }
}

/// Says whether the client cancelled the call. rmcp also cancels the calls of a session that has
/// ended, but their jobs run on, as they do when a client closes our standard input.
fn is_withdrawn(context: &RequestContext<RoleServer>) -> bool {
    context.ct.is_cancelled()
        && (elicitation::is_stateless(context) || !context.peer.is_transport_closed())
}

/// Keeps a client that asked for progress from timing out. The progress is the seconds waited.
async fn report_progress(context: &RequestContext<RoleServer>) -> std::convert::Infallible {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let started = Instant::now();
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        let seconds = started.elapsed().as_secs();
        let progress = ProgressNotificationParam::new(token.clone(), seconds as f64)
            .with_message(format!("running for {seconds} s"));
        // A client that cannot be told of progress may still get the reply.
        let _ = context.peer.notify_progress(progress).await;
    }
}

fn refusal(error: engine::Error) -> Reply {
    Reply::failure(CallError::from(error), &FrontDoor::default())
}

pub(super) fn to_result(reply: Reply) -> CallToolResult {
    let texts = std::iter::once(reply.text).chain(reply.more_text);
    let content = texts.map(ContentBlock::text).collect();
    let mut result = if reply.is_error {
        CallToolResult::error(content)
    } else {
        CallToolResult::success(content)
    };
    result.structured_content = reply.structured;
    result.with_meta(
        reply
            .result
            .map(|job| MetaObject(JsonObject::from_iter([(RESULT_KEY.to_owned(), job)]))),
    )
}
