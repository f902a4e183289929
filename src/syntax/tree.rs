//! The syntax tree. It describes text and is never run: what runs is always the original text.

/// A span holds byte offsets in the text that was given to the parser.
pub type Span = std::ops::Range<usize>;

/// A list holds pipelines in the order written: a whole script, or the body of a compound command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct List {
    pub pipelines: Vec<Pipeline>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline {
    /// A pipeline is empty only for a bare `!` or `time`.
    pub commands: Vec<Command>,
    /// The pipeline starts with `!` or `time`.
    pub has_keyword: bool,
    pub next: Link,
    pub span: Span,
}

/// A `Link` is what follows a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
    Background,
    /// The pipeline is followed by `;`, a newline, or the end of the list.
    Sequence,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
    /// The span includes the command's redirects, but no heredoc's body.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// Either list may be empty. After `declare` and its kin, assignments are among the words.
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(List),
    Group(List),
    If {
        /// Each condition comes with its body.
        branches: Vec<(List, List)>,
        otherwise: Option<List>,
    },
    /// The loop is `while` or `until`.
    While {
        condition: List,
        body: List,
    },
    /// The loop is `for` or `select`. Without `words` it goes over the positional parameters.
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: List,
    },
    /// The loop is `for (( header ))`.
    ArithmeticFor {
        header: Word,
        body: List,
    },
    Case {
        subject: Word,
        /// Each arm's patterns come with its body.
        arms: Vec<(Vec<Word>, List)>,
    },
    Function {
        name: String,
        body: Box<Command>,
    },
    Coprocess(Box<Command>),
    /// These are the words between `[[` and `]]`, operators too.
    Test(Vec<Word>),
    /// The command is `(( … ))`.
    Arithmetic(Word),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub name: String,
    pub subscript: Option<Word>,
    /// The operator is `+=`.
    pub appends: bool,
    pub value: Word,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect {
    /// This is the `2` of `2>`, or the `{name}` of `{name}>`, as written.
    pub descriptor: Option<String>,
    pub operator: Operator,
    /// For a heredoc this is its body, which is all quoted text if its delimiter was quoted.
    pub target: Word,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// This is `<`.
    Read,
    /// This is `>`, `>|` or `&>`.
    Write,
    /// This is `>>` or `&>>`.
    Append,
    /// This is `<>`.
    ReadWrite,
    /// This is `<&`.
    CopyInput,
    /// This is `>&`, whose target can also be a file.
    CopyOutput,
    /// This is `<<` or `<<-`.
    Heredoc,
    /// This is `<<<`.
    HereString,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub parts: Vec<Part>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// The text has its quoting removed and `$'…'` decoded. Braces, globs and `~` are still in it,
    /// and mean something only where it is not quoted. `""` gives an empty quoted part.
    Text { text: String, is_quoted: bool },
    Parameter {
        parameter: Parameter,
        is_quoted: bool,
    },
    /// This is `$(…)` or backticks.
    Command { list: List, is_quoted: bool },
    /// This is `<(…)` or `>(…)`.
    Process { list: List, is_output: bool },
    /// This is `$((…))` or `$[…]`.
    Arithmetic(Word),
    /// This is the `(…)` of an array assignment.
    Array(Vec<Word>),
    /// These quoted bytes are not UTF-8, such as `$'\xff'`.
    Bytes,
}

/// A `Parameter` is `$name` or `${…}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// The name is a variable, a number, or one of `@*#?-$!`. It is empty if bash would find no
    /// name, as in `${(e)x}`.
    pub name: String,
    /// This is the `#` of a length or the `!` of an indirection.
    pub prefix: Option<char>,
    pub subscript: Option<Word>,
    /// This is an operator such as `:-`, `##`, `/`, `:` or `@`, with all that follows it.
    pub operation: Option<(String, Word)>,
}
