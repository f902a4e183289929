//! The `head`, `tail` and `grep` stages that close a pipeline, and so decide what of it is seen.

use super::{Command, Form, Link, List, Pipeline, Span, Word};

const FILTERS: [&str; 5] = ["head", "tail", "grep", "egrep", "fgrep"];

/// The first of the filters that close a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClosingFilter {
    pub name: String,
    /// An argument is `None` if it is known only at run time.
    pub arguments: Vec<Option<String>>,
    /// The words of the filters that follow this one are likewise.
    pub later: Vec<Vec<Option<String>>>,
    /// This covers all of those filters.
    pub span: Span,
}

impl List {
    /// Lists the filters whose output is the script's own. Those in substitutions feed the script.
    pub fn closing_filters(&self) -> Vec<ClosingFilter> {
        let mut found = Vec::new();
        self.add_closing_filters(&mut found);
        found
    }

    fn add_closing_filters(&self, found: &mut Vec<ClosingFilter>) {
        // A filter in the background must stay the process that `$!` names.
        let chains =
            (self.pipelines).split_inclusive(|it| !matches!(it.next, Link::And | Link::Or));
        let awaited = chains.filter(|chain| chain.iter().all(|it| it.next != Link::Background));
        for pipeline in awaited.flatten() {
            match &pipeline.commands[..] {
                [only]
                    if only
                        .redirects
                        .iter()
                        .all(|it| it.descriptor.as_deref() == Some("2")) =>
                {
                    for list in only.form.lists() {
                        list.add_closing_filters(found);
                    }
                }
                _ => found.extend(pipeline.closing_filter()),
            }
        }
    }
}

impl Pipeline {
    fn closing_filter(&self) -> Option<ClosingFilter> {
        let fed = self.commands.get(1..)?.iter().rev();
        let known = |words: &[Word]| -> Vec<Option<String>> {
            words
                .iter()
                .map(|it| it.literal().map(Into::into))
                .collect()
        };
        let mut later = Vec::from_iter(fed.map_while(filter_words).map(known));
        let first = &self.commands[self.commands.len() - later.len()..]
            .first()?
            .span;
        let mut arguments = later.pop()?;
        Some(ClosingFilter {
            name: arguments.remove(0)?,
            arguments,
            later,
            span: first.start..self.span.end,
        })
    }
}

fn filter_words(command: &Command) -> Option<&[Word]> {
    let Form::Simple { words, .. } = &command.form else {
        return None;
    };
    let mut redirects = command.redirects.iter();
    let is_seen = redirects.all(|it| it.descriptor.as_deref() == Some("2"));
    (is_seen && FILTERS.contains(&&*words.first()?.literal()?)).then_some(words)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_filters_whose_output_is_seen_close_a_pipeline() {
        for (text, expected) in [
            ("make 2>&1 | tail -5", &["tail 1"][..]),
            ("cd x && make | grep a | head", &["grep 2"]),
            ("make | sort | head; (ls | tail)", &["head 1", "tail 1"]),
            ("for f in a b; do cat $f | head -1; done", &["head 1"]),
            (
                "make | tail >f; x=$(ls | head); tail f; ls | head | wc",
                &[],
            ),
            ("{ ls | head; } >f", &[]),
            ("tail -f a | grep b && ls & ls | head", &["head 1"]),
        ] {
            let found = crate::syntax::parse(text).unwrap().closing_filters();
            let found = found
                .iter()
                .map(|it| format!("{} {}", it.name, it.later.len() + 1));
            assert_eq!(Vec::from_iter(found), expected, "{text}");
        }
    }
}
