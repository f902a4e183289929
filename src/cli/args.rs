//! The top level of the arguments: the global flags and the list of subcommands.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, ValueHint};

use super::{
    Failure, allow, approve, audit, check, command, completions, compress, deny, doctor, expand,
    hook, kill, logs, policy, ps, run, serve, stats, tips,
};
use crate::config::{Config, Flags};
use crate::engine::Engine;
use crate::os::Network;
use crate::reply::FrontDoor;
use crate::sandbox::Mode;

const MODES: [(&str, Mode); 3] = [
    ("auto", Mode::Auto),
    ("required", Mode::Required),
    ("off", Mode::Off),
];
const NETWORKS: [(&str, Network); 4] = [
    ("on", Network::On),
    ("listed", Network::Listed),
    ("loopback", Network::Loopback),
    ("off", Network::Off),
];

const USAGE: &str = "oarlock [OPTIONS] -c <COMMAND>\n       oarlock [OPTIONS] <SUBCOMMAND>
       oarlock [OPTIONS] --tool --name <NAME> [TOOL OPTIONS] --exec <PROGRAM> [ARGUMENT]...";

const EXAMPLES: &str = "\
Examples:
  oarlock -c 'cargo test'                 Run a command and print a short view of its output
  oarlock --timeout 60 -c 'make check'    Stop it, and all that it started, after a minute
  oarlock expand cmd_7f3k2a --tail 200    Read more of that output without running it again
  oarlock serve                           Give an agent the same shell, over MCP

Exit status:
  The command's own, or 124 timed out, 125 oarlock failed, 126 refused, 127 not found,
  128+N stopped by signal N, 2 bad usage or configuration.";

/// The shell that an AI agent is given: runs commands as durable jobs and returns short, faithful views
#[derive(Parser)]
#[command(name = "oarlock", version, override_usage = USAGE, after_help = EXAMPLES)]
#[command(after_long_help = format!("{}\n\n{EXAMPLES}", super::declared::HELP))]
#[command(arg_required_else_help = true, subcommand_help_heading = "Subcommands")]
pub(super) struct Cli {
    #[command(flatten)]
    pub command: command::Args,
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
}

// Building every subcommand's options would slow each start.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Subcommand {
    /// Serve the tools to an agent: MCP on standard input and output, or over HTTP
    Serve(serve::Args),
    /// Set up an agent host, or a shell that agents drive, to use oarlock
    Init(super::init::Args),
    /// Watch every workspace's jobs and answer questions, in a full-screen console
    Top(super::top::Args),
    /// Run a graph of steps, with live progress on a terminal
    Run(run::Args),
    /// List this workspace's jobs, or show the state of one
    Ps(ps::Args),
    /// Print a job's exact output
    Logs(logs::Args),
    /// Join a job's terminal, to type a password or an answer
    Attach(super::attach::Args),
    /// Stop a job and every process that it started
    Kill(kill::Args),
    /// Read part of a job's output without running it again
    Expand(expand::Args),
    /// Show what a job changed in the workspace, or the latest jobs that changed anything
    Changes(super::changes::Args),
    /// Take back what a job changed in the workspace
    Undo(super::undo::Args),
    /// Print the view that an agent would get of standard input
    Compress(compress::Args),
    /// Explain whether a command would be allowed, without running it
    Check(check::Args),
    /// Test the policy files, or show the rules in force
    Policy(policy::Args),
    /// Add an allow rule to the last active policy
    Allow(allow::Args),
    /// Add a deny rule to the last active policy
    Deny(deny::Args),
    /// Answer a question that waits for approval, as the prompt would
    Approve(approve::Args),
    /// List what this workspace was given beyond the sandbox, or take a grant back
    Access(super::access::Args),
    /// Ask a model, and let it run commands or read files
    Ask(super::ask::Args),
    /// Show what was allowed, denied and approved, in all workspaces, oldest first
    Audit(audit::Args),
    /// Show the bytes that views saved, by command, less what was expanded afterwards
    Stats(stats::Args),
    /// Judge the command that an agent host is about to run, and rewrite it to run under oarlock
    Hook(hook::Args),
    /// Try each of the sandbox's guards on scratch files, and say how to fix those that fail
    Doctor(doctor::Args),
    /// Print a script that completes oarlock's arguments
    Completions(completions::Args),
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct Global {
    /// The directory that commands run in [default: the current directory]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    workspace: Option<PathBuf>,
    /// As a hook writes it: the workspace is where the host was started, and -c runs where its shell is
    #[arg(long, hide = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// As a graph's step writes it: word the reply for the agent's tools
    #[arg(long, global = true, hide = true)]
    as_tool: bool,

    /// Read this file instead of $XDG_CONFIG_HOME/oarlock/config.toml
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    /// The tools to enable, with commas between [default: cmd,ps,expand,undo]
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    /// Start from these bundled settings: default, hanzo, zeroclaw, leanctx or zo
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
    /// Read policies here instead of in $XDG_CONFIG_HOME/oarlock/policies
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    policy_dir: Option<PathBuf>,
    /// The policies to use, with commas between; a later one wins [default: default]
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',')]
    policies: Option<Vec<String>>,
    /// Do not ask about hidden paths, where a profile or setting would
    #[arg(long, global = true)]
    hidden: bool,
    /// Confine commands with what the machine has, insist on every layer, or do not confine them [default: auto]
    #[arg(long, global = true, value_name = "MODE", value_parser = one_of(&MODES))]
    pub sandbox: Option<Mode>,
    /// What commands can reach; loopback is the servers of this workspace's jobs [default: on]
    #[arg(long, global = true, value_name = "REACH", value_parser = one_of(&NETWORKS))]
    pub network: Option<Network>,
    /// Never ask for approval: deny what would ask
    #[arg(long, global = true)]
    non_interactive: bool,
    /// Say more on standard error
    #[arg(long, global = true)]
    verbose: bool,
}

fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|given| {
        let chosen = choices.iter().find(|(name, _)| *name == given);
        chosen.map(|&(_, value)| value).ok_or("not a choice")
    })
}

impl Cli {
    /// Parses this process's arguments, which must hold either `-c` or a subcommand.
    pub fn read() -> Result<Self, clap::Error> {
        let cli = (Self::read_lone_command().map_or_else(Self::try_parse, Ok))
            .map_err(|error| tips::add(error, &Self::command()))?;
        // clap's own rule for this would also forbid global flags before a subcommand.
        let (kind, message) = match (&cli.command.text, &cli.subcommand) {
            (Some(_), Some(_)) => (
                ErrorKind::ArgumentConflict,
                "-c cannot be used with a subcommand. Quote the whole command: -c 'cargo run'",
            ),
            (None, None) => (
                ErrorKind::MissingSubcommand,
                "give -c <COMMAND> or a subcommand",
            ),
            _ => return Ok(cli),
        };
        Err(<Self as CommandFactory>::command().error(kind, message))
    }

    /// Spares `-c` the cost of building every subcommand. Help and mistakes get the full parser.
    fn read_lone_command() -> Option<Self> {
        #[derive(Parser)]
        struct Lone {
            #[command(flatten)]
            command: command::Args,
            #[command(flatten)]
            global: Global,
        }
        std::env::args_os().find(|word| word == "-c")?;
        let Lone { command, global } = Lone::try_parse().ok()?;
        Some(Self {
            command,
            global,
            subcommand: None,
        })
    }
}

impl Global {
    /// These options, each as one word, for a copy of oarlock that starts in another directory.
    pub fn words(&self) -> Vec<String> {
        fn name<T: PartialEq>(choices: &[(&str, T)], chosen: Option<T>) -> Option<String> {
            let choice = choices.iter().find(|it| Some(&it.1) == chosen.as_ref());
            choice.map(|(name, _)| (*name).to_owned())
        }
        let path = |path: &Option<PathBuf>| {
            let path = std::path::absolute(path.as_ref()?).ok()?;
            Some(path.to_string_lossy().into_owned())
        };
        let list = |names: &Option<Vec<String>>| names.as_ref().map(|names| names.join(","));
        let valued = [
            ("workspace", path(&self.workspace)),
            ("config", path(&self.config)),
            ("tools", list(&self.tools)),
            ("profile", self.profile.clone()),
            ("policy-dir", path(&self.policy_dir)),
            ("policies", list(&self.policies)),
            ("sandbox", name(&MODES, self.sandbox)),
            ("network", name(&NETWORKS, self.network)),
        ];
        let valued =
            (valued.into_iter()).filter_map(|(flag, it)| Some(format!("--{flag}={}", it?)));
        let switches = [
            self.hidden.then_some("--hidden"),
            self.non_interactive.then_some("--non-interactive"),
        ];
        (valued.chain(switches.into_iter().flatten().map(String::from))).collect()
    }

    pub fn front_door(&self) -> FrontDoor {
        match (self.as_tool, &self.project) {
            (true, _) => FrontDoor::TOOLS,
            (_, Some(_)) => FrontDoor::HOOKED_SHELL,
            _ => FrontDoor::COMMAND_LINE,
        }
    }

    /// Gives an engine with these options for another workspace, and prints nothing.
    pub fn engine_in(&self, workspace: PathBuf) -> Result<Engine, Failure> {
        let mut other = self.clone();
        other.workspace = Some(workspace);
        other.resolve().map(Engine::new)
    }

    pub fn engine(&self) -> Result<Engine, Failure> {
        self.config().map(Engine::new)
    }

    fn resolve(&self) -> Result<Config, Failure> {
        let tidy = |names: &Vec<String>| {
            let names = names.iter().map(|name| name.trim().to_owned());
            names.filter(|name| !name.is_empty()).collect()
        };
        Ok(Config::resolve(&Flags {
            workspace: self.workspace.clone(),
            project: self.project.clone(),
            config: self.config.clone(),
            tools: self.tools.as_ref().map(tidy),
            verbose: self.verbose,
            non_interactive: self.non_interactive,
            profile: self.profile.clone(),
            policy_dir: self.policy_dir.clone(),
            // An empty name stays, to be refused: `--policies "$UNSET"` must not drop every rule.
            policies: (self.policies.as_ref())
                .map(|names| names.iter().map(|name| name.trim().to_owned()).collect()),
            hidden: self.hidden,
            sandbox: self.sandbox,
            network: self.network,
        })?)
    }

    pub fn config(&self) -> Result<Config, Failure> {
        let config = self.resolve()?;
        let is_zo = (self.profile.as_ref()).is_some_and(|it| it.eq_ignore_ascii_case("zo"));
        if is_zo
            && self.policy_dir.is_none()
            && let Some(directory) = crate::config::zo_directory::with_unused_policies(&config)
        {
            super::print::note(&format!(
                "oarlock: warning: zo's policies in {} are not in use. Add --policy-dir {}",
                directory.join("policies").display(),
                crate::syntax::shell_line(&[directory.to_string_lossy()])
            ));
        }
        if config.verbose {
            super::print::note(&format!(
                "oarlock: workspace {:?}, configuration {:?}, state {:?}",
                config.workspace,
                self.config.as_ref().unwrap_or(&config.config_dir),
                config.state_dir,
            ));
        }
        Ok(config)
    }
}
