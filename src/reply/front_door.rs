//! Who reads a reply, and what they can do next. A reply advises nothing else.

use crate::sandbox::Grant;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// A model cannot approve or configure, and so must ask the user.
    #[default]
    Model,
    Person,
}

/// How an argument is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// A tool's argument is written as `start_line=3`.
    #[default]
    Tool,
    /// A flag is written as `--start-line 3`.
    Flags,
}

/// Each text is a call that a job's id completes. The default offers a model nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrontDoor {
    pub audience: Audience,
    pub notation: Notation,
    pub expand: Option<&'static str>,
    pub look: Option<&'static str>,
    pub stop: Option<&'static str>,
    pub undo: Option<&'static str>,
    /// This call takes no id.
    pub list: Option<&'static str>,
    /// This names the argument that types into a job.
    pub input: Option<&'static str>,
    pub grant: Option<Notation>,
}

impl FrontDoor {
    /// The tools `cmd`, `ps` and `expand`.
    pub const TOOLS: Self = Self {
        audience: Audience::Model,
        notation: Notation::Tool,
        expand: Some("expand id="),
        look: Some("ps id="),
        stop: Some("ps kill="),
        undo: Some("undo id="),
        list: Some("`ps`"),
        input: Some("ps input"),
        grant: Some(Notation::Tool),
    };

    /// A tool that takes `grant`, and offers nothing else.
    pub const GRANTS: Self = Self {
        expand: None,
        look: None,
        stop: None,
        undo: None,
        list: None,
        input: None,
        ..Self::TOOLS
    };

    /// The subcommands, which also take an id as `id=ID`.
    pub const COMMAND_LINE: Self = Self {
        audience: Audience::Person,
        notation: Notation::Flags,
        stop: Some("oarlock kill "),
        list: Some("`oarlock ps`"),
        input: None,
        grant: Some(Notation::Flags),
        ..Self::TOOLS
    };

    /// A host's own shell tool, whose commands a hook has wrapped.
    pub const HOOKED_SHELL: Self = Self {
        audience: Audience::Model,
        expand: Some("oarlock expand id="),
        look: Some("oarlock ps id="),
        undo: Some("oarlock undo id="),
        stop: None,
        grant: None,
        ..Self::COMMAND_LINE
    };

    /// Fills what this door lacks from another that the same reader has.
    pub fn or(self, other: Self) -> Self {
        Self {
            expand: self.expand.or(other.expand),
            look: self.look.or(other.look),
            stop: self.stop.or(other.stop),
            undo: self.undo.or(other.undo),
            list: self.list.or(other.list),
            input: self.input.or(other.input),
            grant: self.grant.or(other.grant),
            ..self
        }
    }

    /// Words a step that only the user can take. `step` starts with a verb.
    pub(super) fn for_user(&self, step: &str) -> String {
        match self.audience {
            Audience::Model => format!("ask the user to {step}"),
            Audience::Person => step.to_owned(),
        }
    }

    pub(super) fn how_to_expand(&self, id: &str) -> String {
        match self.expand {
            Some(call) => format!("{call}{id}"),
            None => format!("the user can read all of it with `oarlock logs {id}`"),
        }
    }

    pub(super) fn how_to_look(&self, id: &str) -> String {
        format!("{}{id}", self.look.unwrap_or("id="))
    }

    pub(super) fn how_to_stop(&self, id: &str) -> String {
        match self.stop {
            Some(call) => format!("stop with {call}{id}"),
            None => format!("the user can end that with `oarlock kill {id}`"),
        }
    }

    pub(super) fn how_to_undo(&self, id: &str) -> String {
        match self.undo {
            Some(call) => format!("{call}{id}"),
            None => format!("the user can take that back with `oarlock undo {id}`"),
        }
    }

    pub(super) fn how_to_grant(&self, grants: &[Grant]) -> String {
        let grants = Vec::from_iter(grants.iter().map(Grant::to_string));
        match self.grant {
            Some(Notation::Tool) => {
                let list = serde_json::to_string(&grants).unwrap_or_default();
                format!("to ask for it, repeat with grant={list}")
            }
            Some(Notation::Flags) => {
                let words = Vec::from_iter(grants.iter().flat_map(|it| ["--grant", it]));
                format!(
                    "to allow it, repeat with {}",
                    crate::syntax::shell_line(&words)
                )
            }
            None => {
                self.for_user("run it, or to allow it under [sandbox] in oarlock's config.toml")
            }
        }
    }

    /// Writes one argument of a call.
    pub(super) fn argument(&self, name: &str, value: u64) -> String {
        match self.notation {
            Notation::Tool => format!("{name}={value}"),
            Notation::Flags => format!("--{} {value}", name.replace('_', "-")),
        }
    }
}
