//! Request → plan: resolves each step's directory, shell and variables, and has it judged.

mod error;
mod only_bash;
mod order;
mod shell;
mod variables;

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use error::PlanError;
use order::Node;
pub use shell::UsualShell;
use variables::JobVariables;

use crate::approval::{Approved, Judged, JudgedStep};
use crate::engine::probe::StepHistory;
use crate::engine::{Cause, Engine, Request, Step, Work, secrets};
use crate::gateway::{self, Asking};
use crate::os::{Access, RealPath};
use crate::policy::{Action, Approval, Declared, Manner, Policy, Proposal, Remembered, Verdict};
use crate::sandbox::{Grant, Layout};
use crate::store::mask::Secrets;
use crate::store::summarize;
use crate::store::{CommandFacts, Obstacle, debug_log};
use crate::supervisor::process::{Ending, Input};
use crate::supervisor::wire::{Plan, PlannedStep, Precedence, Recording};
use crate::syntax::shell_line;
use crate::view::{OutputKind, programs_of};

/// Judges every step, and gives a plan only if the whole call may run.
pub fn prepare(engine: &Engine, request: &Request, can_ask: bool) -> Result<Plan, Cause> {
    engine.require_sandbox()?;
    let mut judged = judge(engine, request)?;
    let in_files = engine.secrets_in_files(&judged.steps);
    judged.secrets =
        (judged.secrets).with(in_files.iter().filter(|it| secrets::is_word(it)).cloned());
    let id = engine.store.unused_id(request.id_style);
    let approved = engine.approvals().authorize(&judged, Some(&id))?;
    let (strict, recording) = (judged.strict, recording(engine, &judged));
    let steps = judged
        .steps
        .into_iter()
        .map(|step| permitted_step(step, approved.as_ref(), &judged.secrets));
    let steps: Vec<PlannedStep> = steps.collect::<Result<_, _>>()?;
    let own = steps.iter().flat_map(|step| step.permit.env());
    let secrets = match request.shows_secrets {
        true => Secrets::default(),
        false => engine
            .secrets()
            .with(secrets::values_of(own.map(|(name, value)| (name, value))).chain(in_files)),
    };
    let config = &engine.config;
    let sandbox = engine.prepare_layout();
    Ok(Plan {
        id,
        // The pool sets this for each supervisor that it tries.
        start_by: SystemTime::UNIX_EPOCH,
        keeps_debug_log: debug_log::is_on(),
        store: engine.store.clone(),
        workspace: config.workspace.clone(),
        env: job_variables(engine, request, sandbox.as_deref()),
        exact_values: engine.environment().exact_values.clone(),
        is_confined: engine.has_sandbox(),
        sandbox,
        input: request.input.clone(),
        steps,
        is_graph: matches!(request.work, Work::Graph(_)),
        strict,
        width: match request.work {
            Work::Graph(_) => config.jobs.width.unwrap_or_else(usual_width),
            Work::Single(_) => 1,
        },
        raw: request.raw,
        quiet: request.quiet,
        splits_streams: request.splits_streams,
        ending: request.ending,
        tied: request.tied,
        secrets,
        anomalies: config.anomalies.clone(),
        recording,
        notifier: engine.notify_command(),
        gateway: gateway::Settings {
            asking: match can_ask {
                _ if config.non_interactive => Asking::Never,
                true => Asking::Now,
                false => Asking::Later,
            },
            patience: config.approvals.patience,
            state_dir: config.state_dir.clone(),
            expiry: config.approvals.expiry,
            proxies: engine.proxies(),
        },
        quota: config.archive,
        max_lifetime: config.jobs.max_lifetime,
        forgotten_after: config.jobs.forgotten_after,
        kill_grace: config.jobs.kill_grace,
    })
}

fn recording(engine: &Engine, call: &Judged<'_>) -> Recording {
    // Our own subcommands in a graph only look after jobs.
    let only_reads =
        |step: &JudgedStep| step.verdict.effects.only_reads || (step.is_own && !step.id.is_empty());
    if engine.config.history.enabled && call.steps.iter().all(only_reads) {
        return Recording::Needless;
    }
    let named = call
        .steps
        .iter()
        .flat_map(|step| &step.verdict.effects.named);
    match engine.history() {
        Ok(scope) => Recording::On {
            scope: Box::new(scope),
            named: named.filter(|it| it.to_str().is_some()).cloned().collect(),
        },
        Err(Obstacle::Off) => Recording::Off,
        Err(obstacle) => Recording::Hindered(obstacle),
    }
}

/// Counting the cores reads several files, which a lone command need not wait for.
fn usual_width() -> usize {
    std::thread::available_parallelism().map_or(4, |cores| cores.get().max(4))
}

fn job_variables(
    engine: &Engine,
    request: &Request,
    sandbox: Option<&Layout>,
) -> Vec<(String, String)> {
    let mut variables = engine.environment().variables();
    variables.extend(sandbox.map_or_else(Vec::new, |it| variables::set_by(it, engine)));
    variables.retain(|(name, _)| !request.kept.unset.contains(name));
    variables.extend((request.kept.search_path.clone()).map(|path| ("PATH".into(), path)));
    variables
}

fn permitted_step(
    step: JudgedStep,
    approved: Option<&Approved>,
    secrets: &Secrets,
) -> Result<PlannedStep, PlanError> {
    let permit = step
        .verdict
        .into_permit(approved.map(|it| it as &dyn Approval));
    let permit = permit.ok_or(PlanError::Verdict)?;
    let masked = secrets.mask(&step.command);
    let summary = summarize(&masked);
    let text = match (permit.script(), permit.argv()) {
        (None, Some(words)) => shell_line(&Vec::from_iter(words.iter().map(|it| secrets.mask(it)))),
        _ => masked,
    };
    Ok(PlannedStep {
        id: step.id,
        summary,
        command: CommandFacts {
            programs: programs_of(&text),
            text,
            directory: step.cwd,
            variables: (!permit.is_declared())
                .then(|| permit.env().iter().map(|(name, _)| name.clone()).collect()),
        },
        kind: match permit.script() {
            Some(script) => OutputKind::of_script(&script.text),
            None => OutputKind::of_program(permit.argv().unwrap_or_default()),
        },
        permit,
        timeout: step.timeout,
        precedence: step.precedence,
        is_own: step.is_own,
    })
}

/// The verdicts on all of a request's steps. Nothing is run, logged or used up.
pub fn judge<'a>(engine: &'a Engine, request: &'a Request) -> Result<Judged<'a>, Cause> {
    // A mistake in a policy file does not stop a tool that reads no rule.
    let (policy, remembered) = match &request.work {
        Work::Single(Action::Declared(_)) => {
            engine.refresh_extent();
            Default::default()
        }
        _ => (engine.policy()?, remembered(engine)?),
    };
    let planner = Planner {
        engine,
        request,
        policy: &policy,
        remembered,
    };
    let (steps, strict) = match &request.work {
        Work::Single(action) => (vec![planner.single(action.clone())?], false),
        Work::Graph(_) if matches!(request.input, Input::Terminal(_)) => {
            return Err(PlanError::TerminalForGraph.into());
        }
        Work::Graph(graph) => {
            let nodes = order::flatten(graph).map_err(PlanError::from)?;
            let steps = nodes.into_iter().map(|node| planner.graph_step(node));
            (steps.collect::<Result<_, _>>()?, graph.strict)
        }
    };
    let is_lone = matches!(
        request.work,
        Work::Single(Action::Script(_) | Action::Program(_))
    );
    if request.ending == Ending::Variables && !is_lone {
        return Err(PlanError::CannotKeep.into());
    }
    let own = steps.iter().flat_map(|step| &step.env).chain(&request.env);
    let own = own.chain(&request.kept.variables);
    Ok(Judged {
        known_secrets: engine.secrets(),
        secrets: engine.secrets().with(secrets::words_of(own)),
        input: &request.input,
        env: &request.env,
        token: request.token.as_deref(),
        workspace: &engine.config.workspace,
        policies: &engine.config.policies,
        kept: &request.kept.variables,
        search_path: (request.kept.search_path.as_deref())
            .unwrap_or(engine.environment().search_path()),
        strict,
        steps,
    })
}

/// The verdict on one command, which is not run.
pub fn check(engine: &Engine, request: &Request, action: Action) -> Result<Verdict, Cause> {
    let policy = &engine.policy()?;
    Ok(Planner {
        engine,
        request,
        policy,
        remembered: remembered(engine)?,
    }
    .single(action)?
    .verdict)
}

/// Gives the grants that are tied to commands. The others become part of the layout.
fn remembered(engine: &Engine) -> Result<Vec<Remembered>, Cause> {
    let given = engine.approvals().remembrance()?;
    engine.measure_extent(&given);
    Ok(given.remembered)
}

struct Planner<'a> {
    engine: &'a Engine,
    request: &'a Request,
    policy: &'a Policy,
    remembered: Vec<Remembered>,
}

impl Planner<'_> {
    fn single(&self, action: Action) -> Result<JudgedStep, PlanError> {
        self.step(Node {
            id: String::new(),
            step: &Step::new(action),
            precedence: Precedence::default(),
        })
    }

    fn graph_step(&self, node: Node<'_>) -> Result<JudgedStep, PlanError> {
        let id = node.id.clone();
        self.step(node).map_err(|cause| PlanError::InStep {
            id,
            cause: Box::new(cause),
        })
    }

    fn step(&self, node: Node<'_>) -> Result<JudgedStep, PlanError> {
        let (step, request) = (node.step, self.request);
        let command = match &step.action {
            Action::Script(text) => text.clone(),
            Action::Program(words) => words.join(" "),
            Action::Declared(program) => return Ok(self.declared(node, program)),
        };
        // A variable such as `LD_PRELOAD` would put the caller's code outside the sandbox.
        let shared_env = request.env.iter().filter(|_| !step.is_own);
        let given_cwd = step.cwd.as_ref().or(request.cwd.as_ref());
        let kept = &request.kept;
        let kept_cwd = kept.directory.as_ref().filter(|_| given_cwd.is_none());
        let cwd = match kept_cwd {
            Some(directory) => self.directory(Some(&directory.to_string_lossy().into_owned()))?,
            None => self.directory(given_cwd)?,
        };
        let keeps = request.ending == Ending::Variables && matches!(request.work, Work::Single(_));
        let named = step.shell.as_ref().or(request.shell.as_ref());
        let (shell, manner) = (self.engine).shell(named, &cwd, (!keeps).then_some(&command))?;
        match manner {
            Manner::OldBash if keeps => return Err(PlanError::OldBashCannotKeep),
            Manner::Usual if keeps && shell.file_stem() != Some("bash".as_ref()) => {
                return Err(PlanError::CannotKeep);
            }
            _ => {}
        }
        let verdict = self.policy.judge(Proposal {
            action: &step.action,
            shell: &shell,
            manner,
            cwd: cwd.clone(),
            workspace: &self.engine.config.workspace,
            env: self.variables(shared_env.chain(&step.env))?,
            kept: if step.is_own { &[] } else { &kept.variables },
            input: match &request.input {
                Input::Text(text) | Input::Terminal(text) => Some(text),
                Input::Closed | Input::Inherited => None,
            },
            has_live_input: matches!(request.input, Input::Terminal(_) | Input::Inherited),
            variables: &JobVariables::of(self.engine, kept),
            sandbox: self.engine.sandbox(),
            grants: &[&request.grants[..], &step.grants].concat(),
            remembered: &self.remembered,
            history: &StepHistory::new(self.engine),
        });
        // The `cd` that led to a kept directory was judged.
        if kept_cwd.is_none() && !self.may_start_in(&cwd, verdict.grants()) {
            let given = summarize(given_cwd.map_or("", String::as_str));
            let workspace = self.engine.config.workspace.clone();
            return Err(match request.stays_in_workspace {
                true => PlanError::Outside { given, workspace },
                false => PlanError::Unwritable { given, workspace },
            });
        }
        let verdict = match request.is_opener {
            true => verdict.for_opener(self.engine.environment(), self.engine.sandbox()),
            false => verdict,
        };
        Ok(JudgedStep {
            id: node.id,
            command,
            cwd,
            shell,
            env: step.env.clone(),
            timeout: step.timeout.or(request.timeout),
            precedence: node.precedence,
            is_own: step.is_own,
            verdict,
        })
    }

    /// Its paths were checked from the workspace, and the call's `env` could change what it runs.
    fn declared(&self, node: Node<'_>, program: &Declared) -> JudgedStep {
        let workspace = &self.engine.config.workspace;
        let env = match program.inherits_environment {
            true => self.engine.environment().withheld(),
            false => Vec::new(),
        };
        let (own, mut verdict) = (
            self.request.own_work.as_ref(),
            program.verdict(workspace.clone(), env),
        );
        verdict
            .findings
            .extend(own.iter().flat_map(|own| own.findings.clone()));
        // An undo's reply says what it removes.
        verdict
            .effects
            .named
            .extend(own.and(workspace.ancestors().last()).map(Path::to_owned));
        JudgedStep {
            id: node.id,
            command: own.map_or_else(|| program.argv.join(" "), |own| own.title.clone()),
            cwd: workspace.clone(),
            shell: PathBuf::new(),
            env: Vec::new(),
            timeout: node.step.timeout.or(self.request.timeout),
            precedence: node.precedence,
            is_own: own.is_some(),
            verdict,
        }
    }

    fn directory(&self, given: Option<&String>) -> Result<PathBuf, PlanError> {
        let workspace = &self.engine.config.workspace;
        let name =
            || given.map_or_else(|| workspace.display().to_string(), |given| summarize(given));
        let resolved = match given {
            Some(given) => workspace.join(given).real_path(),
            None => Ok(workspace.clone()),
        };
        resolved
            .and_then(usable_directory)
            .map_err(|source| PlanError::Directory {
                given: name(),
                source,
            })
    }

    /// A command starts in the workspace, or anywhere else that it can write.
    fn may_start_in(&self, directory: &Path, grants: &[Grant]) -> bool {
        let access = || self.engine.layout().base.access(directory);
        let opens = |grant: &Grant| match grant {
            Grant::Write(path) => directory.starts_with(path),
            other => *other == Grant::Unconfined,
        };
        directory.starts_with(&self.engine.config.workspace)
            || (!self.request.stays_in_workspace
                && (access() == Access::Write || grants.iter().any(opens)))
    }

    fn variables<'a>(
        &self,
        given: impl Iterator<Item = &'a (String, String)>,
    ) -> Result<Vec<(String, String)>, PlanError> {
        let mut variables = Vec::new();
        for (name, value) in given {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return Err(PlanError::Variable(summarize(name)));
            }
            variables.push((self.engine.environment().spelling(name), value.clone()));
        }
        Ok(variables)
    }
}

fn usable_directory(path: PathBuf) -> io::Result<PathBuf> {
    if !path.metadata()?.is_dir() {
        Err(io::ErrorKind::NotADirectory.into())
    } else if path.to_str().is_none() {
        Err(io::Error::other("its real path is not UTF-8"))
    } else {
        Ok(path)
    }
}
