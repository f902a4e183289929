//! Words and commands that mean the same without a shell.

use std::borrow::Cow;

use super::{Form, Link, List, Part, Word};

const BUILTINS: &str = ". : [ alias bg bind break builtin caller cd command compgen complete \
    compopt continue declare dirs disown echo enable eval exec exit export false fc fg getopts hash \
    help history jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly \
    return set shift shopt source suspend test times trap true type typeset ulimit umask unalias \
    unset wait";

impl Word {
    /// Returns the word's text, if no expansion can change it.
    pub fn literal(&self) -> Option<Cow<'_, str>> {
        let mut whole = Cow::Borrowed("");
        let mut has_open_bracket = false;
        for (index, part) in self.parts.iter().enumerate() {
            let Part::Text { text, is_quoted } = part else {
                return None;
            };
            if !is_quoted {
                if index == 0 && text.starts_with('~') {
                    return None;
                }
                for byte in text.bytes() {
                    match byte {
                        b'*' | b'?' => return None,
                        b'(' if text.len() > 1 => return None,
                        b']' if has_open_bracket => return None,
                        b'[' => has_open_bracket = true,
                        _ => {}
                    }
                }
            }
            if index == 0 {
                whole = Cow::Borrowed(text.as_str());
            } else {
                whole.to_mut().push_str(text);
            }
        }
        (!self.has_braces() && !self.has_assigned_tilde()).then_some(whole)
    }

    /// Bash expands the `~` of `name=~` and `name=a:~` even in an argument.
    fn has_assigned_tilde(&self) -> bool {
        let Some(Part::Text {
            text,
            is_quoted: false,
        }) = self.parts.first()
        else {
            return false;
        };
        let Some((name, value)) = text.split_once('=') else {
            return false;
        };
        let name = name.strip_suffix('+').unwrap_or(name);
        name.starts_with(|first: char| !first.is_ascii_digit())
            && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (value.starts_with('~') || self.unquoted_texts().any(|text| text.contains(":~")))
    }

    pub(super) fn unquoted_texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text {
                text,
                is_quoted: false,
            } => Some(text.as_str()),
            _ => None,
        })
    }
}

impl List {
    /// Returns the words of a single command that can be started without a shell.
    pub fn literal_argv(&self) -> Option<Vec<String>> {
        let [pipeline] = self.pipelines.as_slice() else {
            return None;
        };
        let [command] = pipeline.commands.as_slice() else {
            return None;
        };
        let Form::Simple { assignments, words } = &command.form else {
            return None;
        };
        if pipeline.has_keyword
            || pipeline.next != Link::Sequence
            || !assignments.is_empty()
            || !command.redirects.is_empty()
        {
            return None;
        }
        let argv: Vec<String> = (words.iter())
            .map(|word| word.literal().map(Cow::into_owned))
            .collect::<Option<_>>()?;
        let is_program = match argv.as_slice() {
            [] => false,
            [only] if only == "true" || only == "false" => true,
            // `%1` resumes a job.
            [program, ..] => {
                !program.starts_with('%') && !BUILTINS.split(' ').any(|name| name == program)
            }
        };
        is_program.then_some(argv)
    }

    /// Tells whether two commands are joined by a pipe here or in a compound command. Substitutions
    /// do not count.
    pub fn has_pipeline(&self) -> bool {
        self.pipelines.iter().any(|pipeline| {
            pipeline.commands.len() > 1
                || (pipeline.commands.iter()).any(|command| command.form.has_pipeline())
        })
    }
}

impl Form {
    fn has_pipeline(&self) -> bool {
        self.lists().into_iter().any(List::has_pipeline)
    }

    /// Lists the conditions and bodies of a compound command.
    pub(super) fn lists(&self) -> Vec<&List> {
        match self {
            Self::Simple { .. } | Self::Test(_) | Self::Arithmetic(_) => Vec::new(),
            Self::Subshell(body)
            | Self::Group(body)
            | Self::For { body, .. }
            | Self::ArithmeticFor { body, .. } => vec![body],
            Self::If {
                branches,
                otherwise,
            } => (branches.iter())
                .flat_map(|(condition, body)| [condition, body])
                .chain(otherwise)
                .collect(),
            Self::While { condition, body } => vec![condition, body],
            Self::Case { arms, .. } => arms.iter().map(|(_, body)| body).collect(),
            Self::Function { body, .. } | Self::Coprocess(body) => body.form.lists(),
        }
    }
}
