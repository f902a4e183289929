//! The tools that an agent sees. Each turns JSON arguments into engine calls, and what comes back
//! into a reply. No tool spawns or judges, and none knows which protocol carries it.

mod arguments;
mod call;
mod cmd;
mod declared;
mod deferred;
mod expand;
#[cfg(feature = "ask")]
mod files;
mod grant;
mod hanzo;
mod leanctx;
mod nearest;
mod own_cli;
mod patience;
mod ps;
mod reply;
mod search;
mod steps;
#[cfg(test)]
mod tests;
mod undo;
mod zeroclaw;
mod zo;

use serde_json::{Map, Value};

use crate::config::Config;
use crate::engine::{self, Engine, Request, Step, Work};
use crate::reply::FrontDoor;
use arguments::ArgumentError;
pub(crate) use call::Call;
pub(crate) use declared::Spellings;
use declared::{DeclarationError, DeclaredTool, Mistake, RunLimits};
pub(crate) use deferred::{Deferred, Handover, Terms};
pub(crate) use patience::Patience;
pub(crate) use reply::Reply;

pub(crate) type JsonObject = Map<String, Value>;

pub(crate) trait Tool: Send + Sync {
    fn name(&self) -> &str;

    fn describe(&self, config: &Config) -> Description;

    /// Says how to use the tool well. Tools that give the same text have it said once.
    fn instructions(&self) -> Option<&'static str> {
        None
    }

    /// Blocks until there is something to reply, or the call is interrupted.
    fn call(&self, call: &Call<'_>, arguments: JsonObject) -> Result<Reply, CallError>;

    /// The reply to a call whose question was answered with no, or not at all.
    fn unapproved(&self, call: &Call<'_>, _arguments: JsonObject, error: engine::Error) -> Reply {
        call.failure(error)
    }

    /// Says what a reply may advise because this tool is there.
    fn offers(&self) -> FrontDoor {
        FrontDoor::default()
    }

    /// Only a declared tool has limits on its runs.
    fn limits(&self) -> Option<&RunLimits> {
        None
    }

    /// Gives the same work as plain data, which a supervisor can run as one step of a graph.
    fn as_step(&self, config: &Config, input: JsonObject) -> Result<Step, ArgumentError>;

    /// Only a tool whose calls can become tasks has this.
    fn deferred(&self) -> Option<&dyn Deferred> {
        None
    }
}

/// What a model is told about a tool.
pub(crate) struct Description {
    pub summary: String,
    pub input_schema: JsonObject,
    /// This schema describes `Reply::structured`, if the tool sets that.
    pub output_schema: Option<JsonObject>,
    pub is_read_only: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    #[error(transparent)]
    Arguments(#[from] ArgumentError),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("the call was cancelled")]
    Cancelled,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown tool {}. {advice}", nearest::quote(.name))]
pub(crate) struct UnknownTool {
    name: String,
    advice: String,
}

impl UnknownTool {
    fn among<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.collect();
        Self {
            name: name.to_owned(),
            advice: nearest::advice(nearest::by_spelling(name, &known), &known),
        }
    }
}

/// A mistake in which tools are enabled or declared.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RegistryError {
    #[error(transparent)]
    Unknown(#[from] UnknownTool),
    #[error(transparent)]
    Declaration(#[from] DeclarationError),
    #[error(transparent)]
    InFile(crate::config::ConfigError),
}

/// The tools of all profiles. `built_in_tools` in a profile's file, or `--tools`, picks among them.
fn built_in_tools(config: &Config) -> Vec<Box<dyn Tool>> {
    vec![
        match config.jobs.timeout_backgrounds {
            true => Box::new(hanzo::Shell(None)),
            false => Box::new(cmd::Cmd),
        },
        Box::new(ps::Ps),
        Box::new(expand::Expand),
        Box::new(undo::UndoTool),
        Box::new(leanctx::CtxShell),
        Box::new(leanctx::CtxExecute),
        Box::new(leanctx::CtxExpand),
        Box::new(zo::Run::new(zo::Form::Program)),
        Box::new(zo::Run::new(zo::Form::Shell)),
        Box::new(hanzo::Shell(Some("zsh"))),
        Box::new(hanzo::Shell(Some("bash"))),
        Box::new(hanzo::Shell(Some("dash"))),
        Box::new(hanzo::Runner::Npx),
        Box::new(hanzo::Runner::Uvx),
        Box::new(hanzo::Open),
        Box::new(zeroclaw::Shell),
    ]
}

/// The enabled tools, in the order that the configuration names them, then the declared ones.
pub(crate) struct Registry {
    tools: Vec<Box<dyn Tool>>,
    /// This many of the tools are our own. A declared tool may take the name of one that is not
    /// enabled.
    built_in: usize,
}

impl Registry {
    pub fn new(config: &Config) -> Result<Self, RegistryError> {
        let mut tools = built_in_tools(config);
        let names = || tools.iter().map(|tool| tool.name());
        if let Some(name) = config
            .tools
            .iter()
            .find(|name| names().all(|known| known != *name))
        {
            let error = UnknownTool::among(name, names());
            let placed = config.mistake_at(&["built_in_tools", name], &error);
            return Err(placed.map_or(error.into(), RegistryError::InFile));
        }
        let place = |tool: &dyn Tool| config.tools.iter().position(|name| name == tool.name());
        tools.retain(|tool| place(tool.as_ref()).is_some());
        tools.sort_by_key(|tool| place(tool.as_ref()));
        let built_in = tools.len();
        for declaration in &config.declared {
            let name = declaration.name.clone();
            let tool = match tools.iter().any(|tool| tool.name() == name) {
                true => Err(Mistake::NameTaken),
                false => DeclaredTool::new(declaration, &config.workspace),
            };
            tools.push(Box::new(tool.map_err(|mistake| {
                let error = DeclarationError { name, mistake };
                let placed = config.mistake_at(&["declared", &error.name], &error);
                let placed = placed.filter(|_| declaration.is_from_file);
                placed.map_or(error.into(), RegistryError::InFile)
            })?));
        }
        Ok(Self { tools, built_in })
    }

    pub fn has_only_declared(&self) -> bool {
        self.built_in == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Tool> {
        self.tools.iter().map(Box::as_ref)
    }

    pub fn find(&self, name: &str) -> Result<&dyn Tool, UnknownTool> {
        self.iter()
            .find(|tool| tool.name() == name)
            .ok_or_else(|| UnknownTool::among(name, self.iter().map(Tool::name)))
    }

    /// Says what the replies of `tool` may advise: its own calls first, then those of the others.
    pub fn front_door(&self, tool: &dyn Tool) -> FrontDoor {
        let own = tool.offers();
        let all = self.iter().map(Tool::offers).fold(own, FrontDoor::or);
        // A command is repeated on the tool that ran it, unless this one only looks after jobs.
        let grant = own.look.map_or(own.grant, |_| all.grant);
        // Where `expand` is not enabled, a list of steps can still call it.
        let as_step = self.find(ps::Ps.name()).ok().and(FrontDoor::TOOLS.expand);
        FrontDoor {
            grant,
            expand: all.expand.or(as_step),
            ..all
        }
    }

    /// Says what any of the tools offers.
    pub fn whole_front_door(&self) -> FrontDoor {
        self.iter()
            .map(Tool::offers)
            .fold(FrontDoor::default(), FrontDoor::or)
    }

    /// Counts a graph's declared steps towards their tools' rates, all or none. A graph outlives
    /// its call, so a step keeps no slot.
    fn count_steps(&self, request: &Request) -> Result<Vec<&RunLimits>, ArgumentError> {
        let mut counted: Vec<&RunLimits> = Vec::new();
        if let Work::Graph(graph) = &request.work {
            let tools = graph
                .steps()
                .into_iter()
                .filter_map(|it| it.declared_tool.as_ref());
            for (name, limits) in
                tools.filter_map(|name| Some((name, self.find(name).ok()?.limits()?)))
            {
                if let Err(rejection) = limits.enter() {
                    counted.iter().for_each(|it| it.refund());
                    return Err(ArgumentError::Within {
                        place: format!("the step that calls `{name}`"),
                        cause: Box::new(rejection.into()),
                    });
                }
                counted.push(limits);
            }
        }
        Ok(counted)
    }

    /// Says how to use the enabled tools well. Hosts show this even when they defer the schemas.
    pub fn instructions(&self) -> String {
        // Codex shows little more than the first sentence of a server that it defers.
        let mut lessons = vec!["Prefer these tools to any other shell for every command."];
        for lesson in self.iter().filter_map(Tool::instructions) {
            if !lessons.contains(&lesson) {
                lessons.push(lesson);
            }
        }
        lessons.join("\n")
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum GraphError {
    #[error(transparent)]
    Tools(#[from] RegistryError),
    #[error(transparent)]
    Arguments(#[from] ArgumentError),
    #[error("a graph is a JSON list of steps, or an object of `cmd` arguments")]
    Shape,
}

/// Reads a `commands` list, or an object of `cmd` arguments. Without `wait` it runs to its end.
pub(crate) fn read_graph(engine: &Engine, graph: Value) -> Result<Request, GraphError> {
    let arguments = match graph {
        Value::Object(arguments) => arguments,
        Value::Array(_) => JsonObject::from_iter([(cmd::COMMANDS.name.to_owned(), graph)]),
        _ => return Err(GraphError::Shape),
    };
    let tools = Registry::new(engine.config())?;
    let request = cmd::read_request(engine, &tools, arguments)?;
    tools.count_steps(&request)?;
    Ok(request)
}

/// Stops the job of a reply that was never delivered.
pub(crate) fn stop_job(engine: &Engine, id: &str) -> Result<(), engine::Error> {
    engine.job(id)?.signal(ps::TERMINATE)
}
