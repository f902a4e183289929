//! gh's arguments as data. They are written out anew, in a form that gh can read in only one way.

use std::io;

use super::repository::Repository;
use super::table::{COMMANDS, Effect, OTHER_NAMES, Operands, Row, SETS, WITH_REPOSITORY};

/// Any other header could change a request's method, its host or its login.
const HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "x-github-api-version",
    "if-none-match",
    "if-modified-since",
    "graphql-features",
];
/// gh fills these into a typed field.
const PLACEHOLDERS: [&str; 6] = [
    "{owner}", "{repo}", "{branch}", ":owner", ":repo", ":branch",
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error(
        "oarlock does not run `gh {0}` with the user's login. Use another command or `gh api`, or have the user run it"
    )]
    Command(String),
    #[error("oarlock does not run `gh {0}` with {1}. Leave that out, or have the user run it")]
    Flag(&'static str, String),
    #[error("{0} needs a value")]
    NoValue(String),
    #[error("{0:?} is not of the form [HOST/]OWNER/REPO, or a URL in a repository")]
    Repository(String),
    #[error("the arguments name more than one repository")]
    Repositories,
}

impl From<Unfit> for io::Error {
    fn from(unfit: Unfit) -> Self {
        Self::other(unfit)
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub command: &'static str,
    pub operands: Vec<String>,
    /// So many operands came before a `--`.
    pub before_dashes: Option<usize>,
    flags: Vec<(Flag, String)>,
    row: &'static Row,
}

#[derive(Clone, Copy, Debug)]
struct Flag {
    short: Option<char>,
    long: &'static str,
    marks: &'static str,
}

fn flags_of(row: &Row) -> impl Iterator<Item = Flag> {
    let group = row.0.split(' ').next().unwrap_or_default();
    let own = row.3.split_whitespace();
    let all = own.flat_map(|word| {
        SETS.iter()
            .find(|it| it.0 == word)
            .map_or(word, |it| it.1)
            .split(' ')
    });
    all.chain(WITH_REPOSITORY.contains(&group).then_some("R|repo="))
        .map(|word| {
            let (short, rest) = word.split_once('|').unwrap_or(("", word));
            let (long, marks) =
                rest.split_at(rest.find(['=', '<', '@', '!']).unwrap_or(rest.len()));
            Flag {
                short: short.chars().next(),
                long,
                marks,
            }
        })
}

impl Call {
    pub fn parse(arguments: &[String]) -> Result<Self, Unfit> {
        let (row, rest) = find_command(arguments)?;
        let mut call = Self {
            command: row.0,
            operands: Vec::new(),
            before_dashes: None,
            flags: Vec::new(),
            row,
        };
        let mut words = rest.into_iter();
        while let Some(word) = words.next() {
            if word == "--" {
                call.before_dashes = Some(call.operands.len());
                call.operands.extend(words.by_ref().map(Into::into));
            } else if let Some(long) = word.strip_prefix("--") {
                let (long, value) = long
                    .split_once('=')
                    .map_or((long, None), |it| (it.0, Some(it.1)));
                let flag = flags_of(row).find(|it| it.long == long);
                call.add(
                    flag.ok_or(Unfit::Flag(row.0, format!("--{long}")))?,
                    value,
                    &mut words,
                )?;
            } else if word.len() > 1 && word.starts_with('-') {
                let mut letters = word[1..].chars();
                while let Some(letter) = letters.next() {
                    let flag = flags_of(row).find(|it| it.short == Some(letter));
                    let flag = flag.ok_or(Unfit::Flag(row.0, format!("-{letter}")))?;
                    let rest = letters.as_str();
                    let joined = Some(rest).filter(|it| !it.is_empty() && flag.takes_value());
                    let value = rest.strip_prefix('=').or(joined);
                    call.add(flag, value, &mut words)?;
                    if value.is_some() {
                        break;
                    }
                }
            } else {
                call.operands.push(word.into());
            }
        }
        let is_plain = |header: &&str| {
            header
                .split_once(':')
                .is_some_and(|it| HEADERS.contains(&it.0.to_lowercase().as_str()))
        };
        if let Some(header) = call.values("header").find(|it| !is_plain(it)) {
            let name = header.split(':').next().unwrap_or_default();
            return Err(Unfit::Flag(row.0, format!("the header {name:?}")));
        }
        Ok(call)
    }

    fn add<'a>(
        &mut self,
        flag: Flag,
        value: Option<&'a str>,
        words: &mut impl Iterator<Item = &'a str>,
    ) -> Result<(), Unfit> {
        let value = match flag.takes_value() {
            // gh lists the fields for a bare `--json`, and also for a field that it does not know.
            true => value
                .or_else(|| words.next())
                .or((flag.long == "json").then_some("?")),
            false => value.or(Some("true")),
        };
        let value = value.ok_or(Unfit::NoValue(format!("--{}", flag.long)))?;
        self.flags.push((flag, value.into()));
        Ok(())
    }

    pub fn values<'a>(&'a self, long: &'a str) -> impl Iterator<Item = &'a str> {
        self.flags
            .iter()
            .filter(move |it| it.0.long == long)
            .map(|it| it.1.as_str())
    }

    pub fn value<'a>(&'a self, long: &'a str) -> Option<&'a str> {
        self.values(long).last()
    }

    pub fn is_on(&self, long: &str) -> bool {
        self.value(long).is_some_and(|it| it != "false")
    }

    pub fn remove(&mut self, long: &str) {
        self.flags.retain(|it| it.0.long != long);
    }

    pub fn set(&mut self, long: &str, value: &str) {
        self.remove(long);
        let flag = flags_of(self.row).find(|it| it.long == long);
        self.flags.extend(flag.map(|it| (it, value.to_owned())));
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.command.split(' ').map(String::from));
        words.extend(
            self.flags
                .iter()
                .map(|(flag, value)| format!("--{}={value}", flag.long)),
        );
        words.extend(
            self.operands
                .iter()
                .any(|it| it.starts_with('-'))
                .then(|| "--".into()),
        );
        words.extend(self.operands.iter().cloned());
        words
    }

    /// Puts another path in place of each file that gh would read. `-` is standard input.
    pub fn replace_files(
        &mut self,
        mut replace: impl FnMut(&str) -> io::Result<String>,
    ) -> io::Result<()> {
        let reads_input = match self.command {
            "secret set" | "variable set" => {
                self.value("body").or(self.value("env-file")).is_none()
            }
            "workflow run" => self.is_on("json"),
            "gist create" => self.operands.is_empty(),
            _ => false,
        };
        if reads_input {
            replace("-")?;
        }
        for (flag, value) in &mut self.flags {
            let field = value
                .split_once('=')
                .and_then(|it| Some((it.0, it.1.strip_prefix('@')?)));
            if flag.marks.contains('<') {
                *value = replace(value)?;
            } else if let Some((key, path)) = field.filter(|_| flag.marks.contains('@')) {
                *value = format!("{key}=@{}", replace(path)?);
            }
        }
        let (first, has_labels) = match self.row.2 {
            Operands::Files => (0, false),
            Operands::FilesAfterTag => (1, true),
            _ => return Ok(()),
        };
        for operand in self.operands.iter_mut().skip(first) {
            let end = operand
                .find('#')
                .filter(|_| has_labels)
                .unwrap_or(operand.len());
            *operand = replace(&operand[..end])? + &operand[end..];
        }
        Ok(())
    }

    /// Gives the repository that the arguments name. Its host may be left open.
    pub fn repository(&self) -> Result<Option<Repository>, Unfit> {
        let is_url = |it: &&String| {
            let lower = it.to_lowercase();
            lower.contains("://") || lower.starts_with("http:") || lower.starts_with("https:")
        };
        let mut named: Vec<&str> = match self.row.2 {
            Operands::Plain => self
                .operands
                .iter()
                .filter(is_url)
                .map(String::as_str)
                .collect(),
            Operands::Repository => self
                .operands
                .iter()
                .take(1)
                .map(String::as_str)
                .filter(|it| it.contains(['/', ':']))
                .collect(),
            _ => Vec::new(),
        };
        if named.is_empty() && !self.command.starts_with("search ") {
            named.extend(self.value("repo").filter(|it| !it.is_empty()));
        }
        let parse = |it: &str| Repository::parse(it).ok_or(Unfit::Repository(it.into()));
        let mut found = named
            .into_iter()
            .map(parse)
            .collect::<Result<Vec<_>, _>>()?;
        found.dedup();
        match found.len() {
            0 | 1 => Ok(found.pop()),
            _ => Err(Unfit::Repositories),
        }
    }

    /// `read` gives the text of a file that a field names.
    pub fn effect(&self, read: impl Fn(&str) -> Option<String>) -> Effect {
        // `OWNER/REPO#1` may name an issue elsewhere.
        let leads_away = self
            .operands
            .iter()
            .any(|it| !it.contains("://") && it.rfind('#') > Some(0));
        if self.flags.iter().any(|it| it.0.marks.contains('!'))
            || (self.row.1 == Effect::Opens && leads_away)
        {
            return Effect::Writes;
        } else if self.command != "api" {
            return self.row.1;
        }
        let has_input = self.value("input").is_some();
        let has_body = has_input || self.value("field").or(self.value("raw-field")).is_some();
        let method = self
            .value("method")
            .unwrap_or(if has_body { "POST" } else { "GET" });
        let query_in = |flag| self.values(flag).filter_map(|it| it.strip_prefix("query="));
        let typed = query_in("field").map(|it| match it.strip_prefix('@') {
            Some(path) => read(path),
            None => (!PLACEHOLDERS.iter().any(|name| it.contains(name))).then(|| it.to_owned()),
        });
        let mut queries = query_in("raw-field")
            .map(|it| Some(it.to_owned()))
            .chain(typed);
        let only_reads = match (self.operands == ["graphql"], method.to_uppercase().as_str()) {
            (true, "GET" | "POST") => {
                let mut fields = self.values("field").chain(self.values("raw-field"));
                // gh reads `query[` as `query`.
                !has_input
                    && !fields.any(|it| it.split('=').next().is_some_and(is_odd_query_key))
                    && queries.all(|it| it.is_some_and(|it| !it.contains("mutation")))
            }
            (false, "GET" | "HEAD") => !has_input,
            _ => false,
        };
        if only_reads {
            Effect::Reads
        } else {
            Effect::Writes
        }
    }
}

fn is_odd_query_key(key: &str) -> bool {
    key.contains(['[', ']']) && key.split(['[', ']']).find(|it| !it.is_empty()) == Some("query")
}

impl Flag {
    fn takes_value(self) -> bool {
        self.marks.contains(['=', '<', '@'])
    }
}

/// Gives a command's row, and the words besides its name. Only `--repo` may come before that ends.
fn find_command(arguments: &[String]) -> Result<(&'static Row, Vec<&str>), Unfit> {
    let (mut name, mut rest) = (Vec::new(), Vec::new());
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next().filter(|_| name.len() < 2) {
        match word {
            "-R" | "--repo" => rest.extend([word].into_iter().chain(words.next())),
            _ if word.starts_with("-R") || word.starts_with("--repo=") => rest.push(word),
            "co" if name.is_empty() => name = vec!["pr", "checkout"],
            _ => name.push(
                OTHER_NAMES
                    .iter()
                    .find(|it| it.0 == word)
                    .map_or(word, |it| it.1),
            ),
        }
        if let Some(row) = COMMANDS
            .iter()
            .find(|row| row.0.split(' ').eq(name.iter().copied()))
        {
            rest.extend(words);
            return Ok((row, rest));
        }
    }
    Err(Unfit::Command(name.join(" ")))
}
