//! Builtins that assign or evaluate variables named in their arguments.

use super::options::Options;
use super::spelled::Choice;
use super::value::Value;
use super::{Judge, built_in};
use crate::catalog::{self, Role};
use crate::syntax::{Part, Word};

impl Judge<'_> {
    pub(super) fn builtin_with_variables(&mut self, words: &[Word], part: &str) {
        let is_prefix = |word: &&Word| {
            matches!(
                word.literal().as_deref(),
                Some("builtin" | "command" | "--" | "-p")
            )
        };
        let words = &words[words.iter().take_while(is_prefix).count()..];
        let Some((name, operands)) = words
            .split_first()
            .and_then(|(first, rest)| Some((first.literal()?, rest)))
        else {
            return;
        };
        let program = catalog::find(&name);
        if !matches!(program.role, Role::Declare | Role::NamesVariables) {
            return;
        }
        let values: Vec<Value> = operands
            .iter()
            .map(|word| self.value(word, false))
            .collect();
        let options = Options::leading(&values, program.valued);
        let rest = &operands[operands.len() - options.rest.len()..];
        match &*name {
            _ if program.role == Role::Declare => rest
                .iter()
                .for_each(|word| self.declare(word, &options, name == "export", part)),
            "let" => operands
                .iter()
                .for_each(|word| self.evaluate_let(word, part)),
            "unset" => {
                rest.iter().for_each(|word| self.evaluate_name(word, part));
                let is_plain = |name: &Value| name.text().is_some_and(|it| !it.contains('['));
                if !options.rest.iter().all(is_plain) {
                    self.scope.spelled.distrust_all();
                }
                for name in options.rest.iter().filter_map(Value::text) {
                    self.functions.remove(name);
                    self.assign_text(name, "", part);
                }
            }
            "test" | "[" => {
                let named = operands
                    .windows(2)
                    .filter(|pair| pair[0].literal().as_deref() == Some("-v"));
                named.for_each(|pair| self.evaluate_name(&pair[1], part));
            }
            "fc" if !options.has(&["-l"]) => self.flag(&built_in::UNSEEN_SCRIPT, part),
            "zstyle" if options.has(&["-e"]) => self.flag(&built_in::UNSEEN_SCRIPT, part),
            "print"
                if options.has(&["-P"])
                    && values
                        .iter()
                        .any(|value| value.text().is_none_or(|text| text.contains(['$', '`']))) =>
            {
                self.flag(&built_in::CODE_IN_VARIABLE, part)
            }
            "hash"
                if options.has(&["-p"])
                    || values.iter().any(|value| value.start().contains('=')) =>
            {
                self.flag(&built_in::UNKNOWN_PROGRAM, part)
            }
            "compgen" | "complete" if options.has(&["-C", "-W", "-F"]) => {
                self.flag(&built_in::UNSEEN_SCRIPT, part)
            }
            "mapfile" | "readarray" if options.has(&["-C"]) => {
                self.flag(&built_in::UNSEEN_SCRIPT, part)
            }
            "read" | "mapfile" | "readarray" => options
                .rest
                .iter()
                .chain(options.values(&["-a"]))
                .for_each(|name| self.fill(name, part)),
            "getopts" => options
                .rest
                .iter()
                .skip(1)
                .take(1)
                .for_each(|name| self.fill(name, part)),
            "printf" | "wait" => options
                .values(&["-v", "-p"])
                .for_each(|name| self.fill(name, part)),
            _ => {}
        }
    }

    fn evaluate_let(&mut self, word: &Word, part: &str) {
        match self.value(word, false).text() {
            Some(text) => self.evaluate_subscript(text, part),
            None => self.evaluate_word(word, part),
        }
    }

    /// A builtin puts text that we do not see into this variable.
    fn fill(&mut self, name: &Value, part: &str) {
        let Some(name) = name.text() else {
            return self.flag(&built_in::CODE_IN_VARIABLE, part);
        };
        let (name, subscript) = name.split_once('[').unwrap_or((name, ""));
        self.evaluate_subscript(subscript, part);
        self.assign_value(name, &Value::anything(), part);
    }

    fn declare(&mut self, word: &Word, options: &Options<'_>, is_export: bool, part: &str) {
        let value = self.value(word, false);
        let Some(target) = value
            .start()
            .split_once('=')
            .map(|(target, _)| target)
            .or(value.text())
        else {
            // After a command such as `export $(cat .env)`, any variable may have changed.
            self.is_tampered = true;
            self.scope.start_era();
            self.scope.spelled.distrust_all();
            if value.start().contains('[') {
                self.evaluate_word(word, part);
            }
            return;
        };
        let (name, subscript) = target.split_once('[').unwrap_or((target, ""));
        let name = name.trim_end_matches('+');
        self.evaluate_subscript(subscript, part);
        if options.has(&["-A"]) {
            self.scope.associative.insert(name.to_owned());
        }
        if options.has(&["-i", "-n"]) {
            self.evaluate_variable(name, part);
        }
        self.is_tampered |= options.has(&["-n"]);
        self.scope.has_indirection |= options
            .has(&["-n", "-l", "-u", "-c", "-i", "-L", "-R", "-Z"])
            || (value.text() == Some(target) && !self.scope.is_assigned(name));
        if options.has(&["-n"]) {
            self.scope.spelled.distrust_all();
        } else if !is_export || target != name || options.has(&["-a", "-A", "-f"]) {
            self.scope.spelled.distrust(name);
        }
        if value.text() == Some(target) {
            return self.name_variable(name);
        }
        let mut assigned = value.after(target.len() + 1);
        if let Some(rest) = assigned.text().and_then(|text| text.strip_prefix('~')) {
            let home = self
                .home()
                .filter(|_| rest.is_empty() || rest.starts_with('/'));
            assigned = Value::guessed(home.map(|home| format!("{}{rest}", home.display())));
        }
        // `declare -a x='($(cmd))'` expands the quoted list.
        let is_quoted_list = assigned.start().starts_with('(')
            && !word.parts.iter().any(|part| matches!(part, Part::Array(_)));
        if is_quoted_list
            && assigned
                .text()
                .is_none_or(|text| text.contains(['$', '`', '<', '>']))
        {
            self.flag(&built_in::CODE_IN_VARIABLE, part);
        }
        self.scope.flows.assign_word(name, word);
        let mark = self.scope.mark();
        let without_name = |choice| match choice {
            Choice::Text(text) => Some(Choice::Text(text.get(target.len() + 1..)?.to_owned())),
            _ => None,
        };
        let choices = self.assigned_choices(word).filter(|_| !word.has_braces());
        let choices = choices.and_then(|all| all.into_iter().map(without_name).collect());
        self.assign(name, &assigned, part);
        self.scope.spelled.spell(name, choices);
        // Only a plain `export` does the same in every shell, in a function or not.
        if !is_export || target != name {
            self.scope.doubt_since(mark);
        }
    }
}
