//! `oarlock init HOST`: sets up an agent host or a shell, or undoes that. With `--network listed` it
//! also starts the workspace's list of hosts.

use std::process::ExitCode;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use similar::TextDiff;

use super::args::Global;
use super::{Failure, print};
use crate::engine::{Engine, Error};
use crate::hosts::Host;
use crate::hosts::init::{
    Change, Downloads, HostSetup, LaunchCommand, SetupPlan, Shell, ShellSetup,
};
use crate::mcp::ServeError;
use crate::os::Network;
use crate::sandbox::{self, Grant};
use crate::store::visible;
use crate::tools::Registry;

const EXAMPLES: &str = "\
Examples:
  oarlock init claude --exclusive          Make oarlock Claude Code's only shell, in this project
  oarlock init claude --hook               Keep its own shell, and have oarlock judge its commands
  oarlock init codex --global --dry-run    Show what would change in your user's settings
  oarlock init gemini --network off        Global options are passed on to the server
  oarlock init --network listed            Find the hosts that this project downloads from, and list them
  oarlock init zsh --remove                Take the shell hook out again";

const MOST_SOURCES: usize = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub(super) struct Args {
    /// It can be left out with --network listed
    #[arg(value_name = "HOST", ignore_case = true)]
    target: Option<Target>,
    /// Change your user's settings instead of the project's
    #[arg(long, requires = "target")]
    global: bool,
    /// Print the changes and make none
    #[arg(long)]
    dry_run: bool,
    /// Take out what init added; with --hook or --exclusive, only that part
    #[arg(long, requires = "target")]
    remove: bool,
    /// Also turn off the host's own shell, and leave the asking to oarlock
    #[arg(long, requires = "target")]
    exclusive: bool,
    /// Also route the host's own shell tool through oarlock
    #[arg(long, requires = "target")]
    hook: bool,
    /// Let the hook confine commands even where the host's own rules then stop applying
    #[arg(long, requires = "hook")]
    rewrite: bool,
}

#[derive(Clone, Copy)]
enum Target {
    Host(Host),
    Shell(Shell),
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Host(Host::Claude),
            Self::Host(Host::Codex),
            Self::Host(Host::Gemini),
            Self::Host(Host::Opencode),
            Self::Host(Host::Cursor),
            Self::Host(Host::Vscode),
            Self::Shell(Shell::Bash),
            Self::Shell(Shell::Zsh),
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Host(host) => host.to_possible_value(),
            Self::Shell(Shell::Bash) => Some(PossibleValue::new("bash").help("A hook in bash")),
            Self::Shell(Shell::Zsh) => Some(PossibleValue::new("zsh").help("A hook in zsh")),
        }
    }
}

pub(super) fn run(global: &Global, args: &Args) -> Result<ExitCode, Failure> {
    let lists_hosts = global.network == Some(Network::Listed) && !args.remove;
    if args.target.is_none() && !lists_hosts {
        return Err(Failure::Usage(
            "give a HOST to set up, or --network listed. `oarlock init --help` names the hosts",
        ));
    }
    // This only words the refusal. What stops a job is that it cannot reach the state directory.
    if lists_hosts && !args.dry_run && sandbox::is_nested(&|name| std::env::var(name).ok()) {
        return Err(Failure::Usage(
            "a job cannot add to the list of hosts. Ask the user to run this in their own terminal",
        ));
    }
    let engine = global.engine()?;
    if let Some(target) = args.target {
        set_up(&engine, global, target, args)?;
    }
    if lists_hosts {
        list_hosts(&engine, args)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn list_hosts(engine: &Engine, args: &Args) -> Result<(), Failure> {
    let config = engine.config();
    let saved = engine.approvals().remembrance().map_err(Error::from)?;
    let saved = saved.open_to(&config.workspace);
    let found = Downloads::find(&config.workspace, &config.sandbox.denied_hosts)?;
    let grants = found.hosts.keys().cloned().map(Grant::Host);
    let new = Vec::from_iter(grants.filter(|it| !saved.contains(it)));
    if !args.dry_run && !new.is_empty() {
        let opened = engine.approvals().open_grants(&new, "oarlock init");
        opened.map_err(Error::from)?;
    }
    for (host, sources) in &found.hosts {
        let verb = match new.contains(&Grant::Host(host.clone())) {
            false => "already listed",
            true if args.dry_run => "would list",
            true => "listed",
        };
        let mut from = sources[..sources.len().min(MOST_SOURCES)].join(", ");
        if sources.len() > MOST_SOURCES {
            from += &format!(" and {} more", sources.len() - MOST_SOURCES);
        }
        print::lines(&visible(&format!("{verb} {host}, from {from}")))?;
    }
    for note in &found.notes {
        print::note(&visible(note));
    }
    print::note(match found.hosts.is_empty() {
        true => "No host was found. Each is asked about when a job first connects to it.",
        false => {
            "Any other host is asked about when a job first connects to it. \
             `oarlock access --remove host:NAME` takes one off the list."
        }
    });
    if args.target.is_none() {
        print::note(
            "Jobs are held to the list only under `--network listed`, or that `sandbox.network` in config.toml.",
        );
    }
    Ok(())
}

fn set_up(engine: &Engine, global: &Global, target: Target, args: &Args) -> Result<(), Failure> {
    if !args.remove {
        // A host would only say that its server failed to start.
        engine.policy().map_err(Error::from)?;
        Registry::new(engine.config()).map_err(ServeError::from)?;
    }
    let plan = plan(engine, &LaunchCommand::new(global.words())?, target, args)?;
    for change in plan.changes.iter() {
        if !args.dry_run {
            change.apply()?;
        }
        if !change.is_record {
            report(change, args.dry_run)?;
        }
    }
    for note in plan.notes {
        print::note(&visible(&note));
    }
    Ok(())
}

fn plan(
    engine: &Engine,
    launch: &LaunchCommand,
    target: Target,
    args: &Args,
) -> Result<SetupPlan, Failure> {
    let config = engine.config();
    Ok(match target {
        Target::Host(host) => {
            let setup = HostSetup {
                host,
                launch,
                workspace: &config.workspace,
                state_dir: &config.state_dir,
                global: args.global,
                exclusive: args.exclusive,
                hook: args.hook,
                rewrite: args.rewrite,
            };
            match args.remove {
                true => setup.remove(),
                false => setup.install(),
            }
        }
        Target::Shell(_) if args.exclusive => {
            return Err(Failure::Usage(
                "--exclusive is for an agent host. Name the host, as in `oarlock init claude --exclusive`",
            ));
        }
        Target::Shell(shell) => {
            let setup = ShellSetup {
                shell,
                launch,
                config_dir: &config.config_dir,
            };
            match args.remove {
                true => setup.remove(),
                false => setup.install(),
            }
        }
    }?)
}

fn report(change: &Change, dry_run: bool) -> Result<(), Failure> {
    let (done, planned) = match (&change.old, &change.new) {
        _ if !change.is_needed() => ("unchanged", "unchanged"),
        (None, _) => ("created", "would create"),
        (_, None) => ("removed", "would remove"),
        _ => ("updated", "would update"),
    };
    let verb = if dry_run { planned } else { done };
    print::output(print::escape(&format!("{verb} {}", change.path.display())) + "\n")?;
    if dry_run {
        let [old, new] = [&change.old, &change.new].map(|it| it.as_deref().unwrap_or_default());
        // The diff has no context, since the lines nearby may hold another server's key.
        let diff = TextDiff::from_lines(old, new);
        let diff = diff.unified_diff().context_radius(0).to_string();
        print::lines(&diff.replace('\t', "    "))?;
    }
    Ok(())
}
