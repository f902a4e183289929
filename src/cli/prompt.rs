//! Asks the person at the terminal whether a command may run.

use std::io::{self, IsTerminal, Read};
use std::time::Instant;

use super::print;
use crate::engine::{Answer, Engine, Error, Question, Scope};
use crate::os::{self, Interrupt, Keyboard, Pollable, Ready};

const LONGEST_ANSWER: usize = 4096;

pub(super) fn ask(
    engine: &Engine,
    question: &Question,
    interrupt: &Interrupt,
) -> Result<Answer, Error> {
    let Some(keyboard) = keyboard() else {
        return Ok(Answer::Missing("there is no terminal to ask on"));
    };
    let settings = &engine.config().approvals;
    print::note(&engine.approvals().prompt(question)?);
    let rules = question.rules_to_save();
    if let Some(rules) = &rules {
        print::note(&format!("Answer a (always) to save these rules:\n{rules}"));
    }
    let offers_push = question.offers_push();
    if offers_push {
        print::note("Add p, as in yp or ap, to also let it push there");
    }
    let choices = if settings.enter_approves {
        "Y/n"
    } else {
        "y/N"
    };
    let always = if rules.is_some() { "/a" } else { "" };
    let verb = if question.is_from_running_job() {
        "Allow"
    } else {
        "Run"
    };
    print::to_stderr(&format!("{verb} it? [{choices}{always}] "));

    let deadline = Instant::now().checked_add(settings.patience);
    let typed = loop {
        let look_at = Instant::now() + Answer::LOOK_INTERVAL;
        match read_line(
            &keyboard,
            interrupt,
            deadline.into_iter().chain([look_at]).min(),
        ) {
            Err(Answer::UNANSWERED) if engine.approvals().is_settled(question) => {
                print::to_stderr("(answered elsewhere)");
                break Err(Answer::UNANSWERED);
            }
            Err(Answer::UNANSWERED) if deadline.is_none_or(|it| it > look_at) => {}
            typed => break typed,
        }
    };
    Ok(match typed {
        Ok(line) => match line.trim().to_lowercase().as_str() {
            "y" | "yes" => Answer::Yes(Scope::Once),
            "" if settings.enter_approves => Answer::Yes(Scope::Once),
            "a" | "always" if rules.is_some() => Answer::Yes(Scope::Always),
            "p" | "yp" if offers_push => Answer::AlsoPush(Scope::Once),
            "ap" if offers_push && rules.is_some() => Answer::AlsoPush(Scope::Always),
            _ => Answer::No,
        },
        Err(missing) => {
            print::to_stderr("\n");
            missing
        }
    })
}

/// Records the answer, and says so if it could not be saved.
pub(super) fn record(engine: &Engine, question: &Question, answer: Answer) -> Result<(), Error> {
    if let Some(remark) = engine.answer(question, answer)? {
        print::note(&format!("oarlock: {remark}"));
    }
    Ok(())
}

/// Standard input may be a pipe, whose text belongs to the command and approves nothing.
pub(super) fn keyboard() -> Option<Keyboard> {
    io::stderr().is_terminal().then(os::keyboard)?.ok()
}

/// Reads byte by byte, so that what is typed after the answer stays in the terminal.
pub(super) fn read_line(
    mut keyboard: &Keyboard,
    interrupt: &Interrupt,
    deadline: Option<Instant>,
) -> Result<String, Answer> {
    let mut line = Vec::new();
    while line.len() < LONGEST_ANSWER {
        let wanted = [keyboard.as_fd(), interrupt.as_fd()].map(|fd| (fd, Ready::ToRead));
        let has_input = os::wait_for_any(&wanted, deadline).first() == Some(&true);
        if interrupt.is_raised() {
            break;
        } else if has_input {
            let mut byte = [0];
            match (keyboard.read(&mut byte), byte) {
                (Ok(1), [b'\n' | b'\r']) => return Ok(String::from_utf8_lossy(&line).into_owned()),
                (Ok(1), [byte]) => line.push(byte),
                _ => break,
            }
        } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Answer::UNANSWERED);
        }
    }
    Err(Answer::CANCELLED)
}
