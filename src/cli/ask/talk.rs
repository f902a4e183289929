//! From the arguments and piped input to a conversation, and from its end to an exit status.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::Args;
use super::terminal::Terminal;
use crate::assistant::{self, AskError, Conversation, Endpoint, OfferedTools, Person};
use crate::cli::foreground::exit_code_for;
use crate::cli::{Failure, print, prompt};
use crate::config::Config;
use crate::engine::Engine;
use crate::os::{Interrupt, Keyboard};

pub(in crate::cli) fn run(mut config: Config, args: &Args) -> Result<ExitCode, Failure> {
    if config.policies.names.is_some() && !args.shell {
        return Err(Failure::Usage(
            "--policies is for commands, so it needs --shell",
        ));
    }
    let endpoint = Endpoint::take(&mut config)?;
    let engine = Engine::new(config).with_usable_store();
    let keyboard = prompt::keyboard().filter(|_| args.chat);
    if args.chat && keyboard.is_none() {
        return Err(Failure::Usage("--chat needs a terminal on standard error"));
    }
    let question = args.prompt.join(" ").trim().to_owned();
    // Ctrl-C still ends the process while the input is read.
    let input = piped_input(&engine, &endpoint)?;
    if question.is_empty() && input.is_none() && !args.chat {
        return Err(Failure::Usage(
            "give a question, pipe one in, or use --chat",
        ));
    }

    let interrupt = Interrupt::on_termination().map_err(Failure::Signals)?;
    let access = OfferedTools {
        shell: args.shell,
        reads_files: args.files.is_some(),
    };
    let mut conversation = Conversation::new(&engine, &endpoint, access, &interrupt)?;
    let mut terminal = Terminal::new(&engine, &interrupt);
    let ended = match &keyboard {
        Some(keyboard) => chat(&mut conversation, &mut terminal, keyboard, question, input),
        None => conversation.say(&message(&question, input), &mut terminal),
    };
    conversation.end(&mut terminal);
    match (interrupt.signal().and_then(exit_code_for), ended) {
        (Some(code), _) => Ok(code),
        (None, Err(AskError::Output(error))) if error.kind() == io::ErrorKind::BrokenPipe => {
            Ok(ExitCode::SUCCESS)
        }
        (None, ended) => Ok(ended.map(|()| ExitCode::SUCCESS)?),
    }
}

/// An error ends one answer, and not the chat.
fn chat(
    conversation: &mut Conversation<'_>,
    terminal: &mut Terminal<'_>,
    keyboard: &Keyboard,
    first: String,
    mut input: Option<String>,
) -> Result<(), AskError> {
    let mut first = Some(first).filter(|text| !text.is_empty());
    while let Some(text) = first.take().or_else(|| terminal.next_message(keyboard)) {
        match conversation.say(&message(&text, input.take()), terminal) {
            Err(error @ (AskError::Interrupted | AskError::Output(_))) => return Err(error),
            Err(error) => terminal.note(&error.to_string()),
            Ok(()) => {}
        }
    }
    Ok(())
}

fn piped_input(engine: &Engine, endpoint: &Endpoint) -> Result<Option<String>, Failure> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let view = assistant::view_of(io::stdin().lock(), engine, endpoint).map_err(Failure::Input)?;
    if view.is_cut {
        print::note(&format!(
            "oarlock: the input is long, so the model gets {}",
            view.share()
        ));
    }
    let text = String::from_utf8_lossy(&view.bytes);
    Ok((!text.trim().is_empty()).then(|| text.trim_end_matches('\n').to_owned()))
}

fn message(question: &str, input: Option<String>) -> String {
    match input {
        Some(input) if question.is_empty() => input,
        Some(input) => format!("{question}\n\n<input>\n{input}\n</input>"),
        None => question.to_owned(),
    }
}
