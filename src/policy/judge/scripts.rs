//! Shell text: the command's own, and text that it hands to a shell, `eval` or `trap`.

use super::arithmetic::POSITIONAL;
use super::built_in::{self, BuiltIn};
use super::call::{Insight, KnownCall};
use super::options::Options;
use super::redirects::{Stdin, is_stream};
use super::value::Value;
use super::{Dialect, Judge};
use crate::catalog::{Names, Role};
use crate::policy::Source;
use crate::syntax::{self, List};

impl Judge<'_> {
    pub(super) fn script(&mut self, text: &str) -> Option<List> {
        if self.scope.scripts > syntax::MAX_DEPTH {
            self.flag(&built_in::TOO_DEEP, text);
            return None;
        }
        let Some(left) = self.bytes_left.checked_sub(text.len()) else {
            self.flag(&built_in::UNSEEN_SCRIPT, text);
            return None;
        };
        self.bytes_left = left;
        if self.dialect.misreads_text(text) {
            self.flag(&built_in::OTHER_DIALECT, text);
        }
        let text = &*super::windows::for_parser(text, self.dialect);
        match syntax::parse(text) {
            Ok(tree) => {
                self.scope.scripts += 1;
                self.nested(text, |judge| judge.list(&tree, text));
                self.scope.scripts -= 1;
                return Some(tree);
            }
            Err(error) if error.is_too_deep() => self.flag(&built_in::TOO_DEEP, text),
            Err(error) => {
                let rule = &built_in::UNPARSED;
                self.add(
                    rule.decision,
                    text,
                    format!("{}: {error}", rule.meaning),
                    Source::BuiltIn(rule.name),
                );
            }
        }
        None
    }

    /// With `is_same_shell`, a `cd` in the text lasts.
    pub(super) fn inner_script(&mut self, text: &str, dialect: Dialect, is_same_shell: bool) {
        let outer = std::mem::replace(&mut self.dialect, dialect);
        if is_same_shell {
            self.script(text);
        } else {
            // A new shell knows none of our functions.
            let functions = std::mem::take(&mut self.functions);
            let era = self.scope.era;
            self.scope.start_era();
            let shell = std::mem::replace(&mut self.scope.spelled.shell, self.scope.era);
            self.in_subshell(|judge| drop(judge.script(text)));
            self.scope.spelled.shell = shell;
            self.scope.era = era;
            self.functions = functions;
        }
        self.dialect = outer;
    }

    /// Judges text that some program gives to `sh -c`. Returns true, since there was a command.
    pub(super) fn script_argument(&mut self, script: &Value, part: &str) -> bool {
        self.joined_script(std::slice::from_ref(script), part, false)
    }

    pub(super) fn joined_script(
        &mut self,
        words: &[Value],
        part: &str,
        is_same_shell: bool,
    ) -> bool {
        match words
            .iter()
            .map(Value::script)
            .collect::<Option<Vec<&str>>>()
        {
            Some(words) => self.inner_script(&words.join(" "), self.dialect, is_same_shell),
            None => self.unseen(&built_in::UNSEEN_SCRIPT, part),
        }
        true
    }

    pub(super) fn look_for_scripts(&mut self, named: &KnownCall<'_>) -> Insight {
        let (arguments, valued, part) = (named.arguments, named.program.valued, named.part);
        let leading = || Options::leading(arguments, valued);
        let mut insight = Insight::default();
        self.look_for_windows_script(named);
        match named.program.role {
            Role::Shell => return self.shell(named),
            Role::Source | Role::Eval
                if named.name != "watch" && matches!(arguments, [only] if only.is_set_up) =>
            {
                self.after_sourcing()
            }
            Role::Source => {
                self.after_sourcing();
                return self.script_file(leading().rest.first(), self.dialect, part);
            }
            Role::Interpreter => insight.built_in = self.interpreter(&leading()),
            Role::Eval => {
                insight.is_transparent = match named.name {
                    "eval" => self.joined_script(after(arguments, &["--", "-"]), part, true),
                    _ => self.joined_script(leading().rest, part, false),
                }
            }
            Role::Trap => {
                if let [action, _, ..] = after(arguments, &["--", "-l", "-p"])
                    && action.text() != Some("-")
                {
                    self.trap(action, part);
                }
                insight.is_transparent = true;
            }
            Role::Alias => arguments
                .iter()
                .for_each(|definition| self.alias(definition, part)),
            Role::CommandOption | Role::Oarlock => {
                for script in Options::anywhere(arguments, valued)
                    .values(&["-c", "--command"])
                    .filter(|_| named.subcommand() != "compress")
                {
                    self.script_argument(script, part);
                }
            }
            _ => {}
        }
        insight
    }

    /// A sourced file may set any variable. It may as well run anything, so that matters only
    /// where there is a rule to hold.
    fn after_sourcing(&mut self) {
        self.scope.start_era();
        if !self.trusts_data() {
            self.scope.spelled.distrust_all();
        }
    }

    /// `trap "rm -f $tmp" EXIT` is ordinary, and is read with what its variables will hold.
    fn trap(&mut self, action: &Value, part: &str) {
        self.deferred(|judge| match action.script() {
            Some(text) => judge.inner_script(text, judge.dialect, false),
            None => judge.unseen(&built_in::UNSEEN_SCRIPT, part),
        });
    }

    fn alias(&mut self, definition: &Value, part: &str) {
        match definition.text().map(|text| text.split_once('=')) {
            Some(Some((name, text))) => {
                self.functions.entry(name.to_owned()).or_insert(false);
                let text = format!("{text} \"$@\"");
                self.deferred(|judge| judge.inner_script(&text, judge.dialect, false))
            }
            Some(None) => {}
            None => self.unseen(&built_in::UNSEEN_SCRIPT, part),
        }
    }

    fn shell(&mut self, named: &KnownCall<'_>) -> Insight {
        // `+x` and `+o name` are options too.
        let as_option = |value: &Value| match value.text().and_then(|text| text.strip_prefix('+')) {
            Some(letters) => Value::known(format!("-{letters}")),
            None if value.text() == Some("-") => Value::known("--"),
            // In `-oc name`, the `o` still takes the next word.
            None => match value.text().filter(|text| {
                text.starts_with('-')
                    && !text.starts_with("--")
                    && text.len() <= 4
                    && text.contains('c')
                    && text.contains(['o', 'O'])
            }) {
                Some(text) => Value::known(text.replace(['o', 'O'], "") + "o"),
                None => value.clone(),
            },
        };
        let arguments: Vec<Value> = named.arguments.iter().map(as_option).collect();
        let options = Options::leading(&arguments, named.program.valued);
        let operands = &named.arguments[arguments.len() - options.rest.len()..];
        let dialect = self.dialect_of(named.name, named.word);
        let hides_options = operands.len() > 1
            && operands[0].start().is_empty()
            && operands[0]
                .likely()
                .is_none_or(|text| text.starts_with('-'));
        if options.is_uncertain
            || (hides_options
                && !options.has(&["-c"])
                && (operands[0].likely().is_some() || !self.trusts_data()))
            || options.values(&["--rcfile", "--init-file"]).any(is_stream)
        {
            self.unseen(&built_in::UNSEEN_SCRIPT, named.part);
        }
        for operand in operands.iter().skip(usize::from(!options.has(&["-s"]))) {
            self.scope.flows.assign_text(POSITIONAL, operand.text());
            self.scope.has_arguments = true;
        }
        if options.has(&["-n", "--version", "--help"])
            && !named
                .arguments
                .iter()
                .any(|value| value.start().starts_with('+'))
        {
            return Insight::default();
        }
        if !options.has(&["-c"]) {
            return self.script_file(
                operands.first().filter(|_| !options.has(&["-s"])),
                dialect,
                named.part,
            );
        }
        let mut insight = Insight {
            is_transparent: true,
            ..Insight::default()
        };
        match operands.first().map(Value::script) {
            Some(Some(text)) => self.inner_script(text, dialect, false),
            Some(None) => {
                insight.built_in =
                    self.unseen_unless_download(self.has_download_in_words, named.part)
            }
            None => {}
        }
        insight
    }

    /// A shell reads this file, or without one its standard input.
    fn script_file(&mut self, file: Option<&Value>, dialect: Dialect, part: &str) -> Insight {
        let mut insight = Insight::default();
        let reads_stdin = file.is_none_or(|file| {
            matches!(
                file.text(),
                Some("/dev/stdin" | "/dev/fd/0" | "stdin" | "fd/0")
            )
        });
        match self.stdin.clone() {
            Stdin::Text(text) if reads_stdin => {
                let outer = std::mem::replace(&mut self.stdin, Stdin::Nothing);
                self.inner_script(&text, dialect, false);
                self.stdin = outer;
                insight.is_transparent = true;
            }
            Stdin::Pipe { is_download, .. } if reads_stdin => {
                insight.built_in = self.unseen_unless_download(is_download, part)
            }
            _ if !reads_stdin && file.is_some_and(is_stream) => {
                insight.built_in = self.unseen_unless_download(self.has_download_in_words, part)
            }
            _ => {}
        }
        insight
    }

    /// A user's rule can allow running a download, and nothing else that is unseen.
    fn unseen_unless_download(
        &mut self,
        is_download: bool,
        part: &str,
    ) -> Option<&'static BuiltIn> {
        if !is_download {
            self.flag(&built_in::UNSEEN_SCRIPT, part);
        }
        is_download.then_some(&built_in::RUN_DOWNLOAD)
    }

    fn interpreter(&self, options: &Options<'_>) -> Option<&'static BuiltIn> {
        let has_code = options.has(&["-c", "-m", "-e", "-E", "-p", "-r", "--eval"]);
        let runs_download = match options.rest.first() {
            _ if has_code => {
                options
                    .values(&["-c", "-e", "--eval"])
                    .any(|code| code.start().is_empty())
                    && self.has_download_in_words
            }
            Some(file) if file.text() != Some("-") => file.is_pipe && self.has_download_in_words,
            _ => matches!(
                self.stdin,
                Stdin::Pipe {
                    is_download: true,
                    ..
                }
            ),
        };
        runs_download.then_some(&built_in::RUN_DOWNLOAD)
    }
}

/// Returns the arguments after these leading words. To `eval` and `trap`, any other `-…` is shell
/// text.
fn after(arguments: &[Value], options: Names) -> &[Value] {
    let is_option = |value: &&Value| value.text().is_some_and(|text| options.contains(&text));
    &arguments[arguments.iter().take_while(is_option).count()..]
}
