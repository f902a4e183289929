//! Lists and pipelines.

use super::super::{Link, List, Pipeline};
use super::{Parsed, Parser, push};

impl Parser<'_> {
    /// Reads up to the first token that cannot go on with a list.
    pub(super) fn list(&mut self) -> Parsed<List> {
        let mut pipelines = Vec::new();
        let mut needs_more = false;
        loop {
            self.skip_lines()?;
            if !needs_more && self.is_at_list_end() {
                break;
            }
            let mut pipeline = self.pipeline()?;
            let link = self.link();
            pipeline.next = link.unwrap_or(Link::Sequence);
            push(&mut pipelines, pipeline);
            match link {
                Some(link) => needs_more = matches!(link, Link::And | Link::Or),
                None => break,
            }
        }
        Ok(List { pipelines })
    }

    /// Reads a list that may not be empty.
    pub(super) fn body(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if list.pipelines.is_empty() {
            return self.unexpected("a command");
        }
        Ok(list)
    }

    fn is_at_list_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b')' | b';' | b'}'))
            || matches!(
                self.keyword(),
                Some("then" | "elif" | "else" | "fi" | "do" | "done" | "esac")
            )
    }

    fn link(&mut self) -> Option<Link> {
        self.skip_blanks();
        if self.eat("&&") {
            Some(Link::And)
        } else if self.eat("||") {
            Some(Link::Or)
        } else if self.eat("&") {
            Some(Link::Background)
        } else if self.is_at(";;") || self.is_at(";&") {
            None
        } else {
            (self.eat(";") || self.is_at("\n")).then_some(Link::Sequence)
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        self.count_node()?;
        let start = self.position;
        let has_keyword = self.eat_pipeline_keywords();
        let mut end = self.position;
        let mut commands = Vec::new();
        let is_bare = has_keyword && matches!(self.peek(), None | Some(b';' | b'\n'));
        if !is_bare {
            loop {
                let command = self.command()?;
                end = command.span.end;
                push(&mut commands, command);
                self.skip_blanks();
                if self.is_at("||") || self.eat_any(&["|&", "|"]).is_none() {
                    break;
                }
                self.skip_lines()?;
            }
        }
        Ok(Pipeline {
            commands,
            has_keyword,
            next: Link::Sequence,
            span: self.span(start, end),
        })
    }

    /// `!(x)` is taken as a negated subshell, since bash runs `x` unless extended globs are on.
    fn eat_pipeline_keywords(&mut self) -> bool {
        let mut has_keyword = false;
        loop {
            if self.eat_word("time") {
                for option in ["-p", "--"] {
                    self.skip_blanks();
                    self.eat_word(option);
                }
            } else if !self.eat_word("!") {
                return has_keyword;
            }
            has_keyword = true;
            self.skip_blanks();
        }
    }
}
