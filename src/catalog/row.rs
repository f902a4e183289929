//! The shape of a row. A row gives only the fields that differ from [`PLAIN`], so a new kind of
//! fact is one more field here, and touches no row that lacks it.

pub type Names = &'static [&'static str];

/// A list of places, and those that are added to it on macOS.
macro_rules! places {
    ($($everywhere:literal),*; macos: $($more:literal),*) => {
        match cfg!(target_os = "macos") {
            true => &[$($everywhere,)* $($more),*],
            false => &[$($everywhere),*],
        }
    };
}
pub(crate) use places;

pub struct Program {
    /// Programs share a row only if all that is known of them is the same.
    pub names: Names,
    pub role: Role,
    /// These options take a value. A `?` after one means that the value must be attached. For a
    /// program with subcommands, these are the options before the subcommand.
    pub valued: Names,
    /// These options also take a value between the words of a subcommand.
    pub inner_valued: Names,
    /// The program accepts a subcommand's options early, so an unlisted one may take a value.
    pub has_unlisted_values: bool,
    /// A first argument such as `+nightly` comes before the program's options.
    pub takes_toolchain: bool,
    /// A subcommand has this many words, as `gh pr merge` has two.
    pub levels: usize,
    /// Each of these subcommands is followed by one more word, as `git remote` is.
    pub groups: Names,
    /// `NAME-WORD` is the same as `NAME WORD`.
    pub has_dashed_programs: bool,
    /// These are the ways in which the program runs a command that it is given.
    pub runs: &'static [Runs],
    /// Any use of the program has this hazard.
    pub hazard: Option<Hazard>,
    /// These subcommands publish a package.
    pub publishes: Names,
    /// In these uses the program may do what undo cannot take back.
    pub destroys: &'static [Destroys],
    /// These are the uses in which the program changes nothing.
    pub readers: &'static [Reader],
    pub writer: Option<&'static Writer>,
    pub interpreter: Option<&'static Interpreter>,
    /// These options carry code, in a program that is no interpreter.
    pub code_options: Names,
    /// Given only these arguments, the program prints shell text that sets it up.
    pub set_up: Names,
    pub output: Output,
    /// These subcommands print data.
    pub data_subcommands: Names,
    /// Any of these arguments makes the program print data.
    pub data_arguments: Names,
    pub footprint: &'static Footprint,
}

/// The row of a program of which nothing is known.
pub const PLAIN: Program = Program {
    names: &[],
    role: Role::Plain,
    valued: &[],
    inner_valued: &[],
    has_unlisted_values: false,
    takes_toolchain: false,
    levels: 1,
    groups: &[],
    has_dashed_programs: false,
    runs: &[],
    hazard: None,
    publishes: &[],
    destroys: &[],
    readers: &[],
    writer: None,
    interpreter: None,
    code_options: &[],
    set_up: &[],
    output: Output::Log,
    data_subcommands: &[],
    data_arguments: &[],
    footprint: &Footprint::NONE,
};

/// A role selects the code that reads a program's arguments, where data alone is not enough.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// The program only runs the command that follows its options and this many operands.
    Launcher(usize),
    /// The program does more than run a command, so it needs a rule of its own.
    Runner,
    Env,
    Xargs,
    Find,
    /// `fd` runs the words after `-x`.
    Fd,
    Sed,
    Tar,
    Shell,
    /// The program runs its operands, joined, as shell text.
    Eval,
    /// The program runs the value of `-c` as shell text.
    CommandOption,
    Trap,
    Alias,
    Source,
    /// The program reads code from standard input if it is given none.
    Interpreter,
    Downloader,
    /// The program prints only numbers.
    Counter,
    ChangeDirectory,
    /// The builtin's operands assign variables.
    Declare,
    /// The builtin takes variables' names or arithmetic as text.
    NamesVariables,
    /// An allow rule for a subcommand also holds behind the program's global options.
    Subcommands,
    Git,
    Remove,
    Dd,
    /// The program writes over files that its operands name.
    Overwrite,
    Oarlock,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hazard {
    ChangesUser,
    FormatsDisk,
    ShutsDown,
}

/// A use of a program that may do what undo cannot take back.
#[derive(Clone, Copy)]
pub struct Destroys {
    /// These are the words of the subcommand, with `|` between the spellings of each. A `*` in a
    /// spelling stands for any text, and `**` for any words.
    pub under: &'static str,
    /// The call must have one of these options or words, if any are listed.
    pub with: &'static str,
    /// Any of these options or words makes the call harmless.
    pub unless: &'static str,
    pub sign: Sign,
}

/// A sign is what shows the loss.
#[derive(Clone, Copy)]
pub enum Sign {
    Words(Loss),
    /// An argument or the input holds a statement that wipes a database.
    Statement(Language),
    /// A later word names a tool, whose own row decides, as in `python -m alembic`.
    NamedTool,
}

#[derive(Clone, Copy)]
pub enum Loss {
    Database,
    Infrastructure,
    /// Files are lost only if they are too large to keep.
    Files,
    /// Modes and owners are lost only outside the writable paths.
    Permissions,
}

#[derive(Clone, Copy)]
pub enum Language {
    Sql,
    Mongo,
    Redis,
}

impl Destroys {
    const fn new(under: &'static str, sign: Sign) -> Self {
        Self {
            under,
            with: "",
            unless: "",
            sign,
        }
    }

    pub const fn with(self, with: &'static str) -> Self {
        Self { with, ..self }
    }

    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }
}

pub const FILES: Destroys = Destroys::new("", Sign::Words(Loss::Files));
pub const PERMISSIONS: Destroys = Destroys::new("", Sign::Words(Loss::Permissions));

pub const fn database(under: &'static str) -> Destroys {
    Destroys::new(under, Sign::Words(Loss::Database))
}

pub const fn resource(under: &'static str) -> Destroys {
    Destroys::new(under, Sign::Words(Loss::Infrastructure))
}

pub const fn statements(under: &'static str, language: Language) -> Destroys {
    Destroys::new(under, Sign::Statement(language))
}

pub const fn by_tool(under: &'static str) -> Destroys {
    Destroys::new(under, Sign::NamedTool)
}

/// One way in which a program runs a command on this machine.
pub struct Runs {
    /// This gives the spellings of each word of the subcommand. It is empty for the program itself.
    pub under: &'static [Names],
    /// These options of the subcommand take a value.
    pub valued: Names,
    pub operands: Operands,
    /// The value of each of these options is shell text.
    pub scripts: Names,
    /// The value of each of these options is a command that gets more arguments.
    pub helpers: Names,
    /// In `-o KEY=VALUE`, the value of each of these keys is shell text.
    pub settings: Names,
}

impl Runs {
    pub const NOTHING: Self = Self {
        under: &[],
        valued: &[],
        operands: Operands::Data,
        scripts: &[],
        helpers: &[],
        settings: &[],
    };
}

/// What the words after a program's options are.
#[derive(Clone, Copy)]
pub enum Operands {
    Data,
    /// A command follows this many operands.
    Command(usize),
    /// A command follows one operand, which may be left out if an option comes first.
    CommandAfterOptionalOperand,
    /// A command follows any `NAME=VALUE` words.
    CommandAfterAssignments,
    /// A command follows the first of these words.
    CommandAfter(Names),
    /// They are a command, but a lone word is shell text.
    CommandOrScript,
    /// They are a command whose first word may carry a version, as `tsc@5` does.
    Package,
    /// After this many operands, the rest is joined as shell text.
    Script(usize),
    /// Each operand is shell text.
    Scripts,
    /// Up to `:::` they are shell text that gets arguments. Without any, the arguments are run.
    Template,
}

/// These options of `uv run`, `npm exec` and the like take a value.
#[rustfmt::skip]
pub const RUN_OPTIONS: Names = &[
    "-n", "-p", "-w", "--name", "--with", "--python", "--package", "--project", "--directory",
    "--extra", "--group", "--env-file", "--workspace", "--prefix", "--with-requirements",
    "--with-editable", "--only-group", "--index", "--cwd", "--environment",
];

/// A use of a program that changes nothing unless it is told to.
pub struct Reader {
    /// This lists the subcommands. It is empty for the program itself.
    pub under: Names,
    pub reads: Reads,
    pub valued: Names,
    /// These options write, run a program, or read files that the command does not name.
    pub unsafe_options: Names,
}

impl Reader {
    pub const FILES: Self = Self {
        under: &[],
        reads: Reads::Files,
        valued: &[],
        unsafe_options: &[],
    };
}

#[derive(Clone, Copy)]
pub enum Reads {
    Nothing,
    Files,
    /// A second operand is written.
    OneFile,
    /// The program only reads if it has no operand, or one of these comes first.
    Listing(Names),
    /// The program only reads if one of these comes first.
    ByVerb(Names),
    BySedScript,
}

/// Where a program plainly writes, so that a grant can be asked for before it starts.
pub struct Writer {
    pub writes: Writes,
    pub valued: Names,
}

#[derive(Clone, Copy)]
pub enum Writes {
    Operands,
    Directories,
    Destination,
    Removed,
    InPlace,
    /// The program writes the values of these options.
    Values(Names),
}

pub struct Interpreter {
    /// These options carry code, or read it from standard input.
    pub code_options: Names,
    pub valued: Names,
}

/// What a program prints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Log,
    /// The output is the thing that was asked for.
    Data,
    /// The program is silent, or prints only what the command itself says.
    Nothing,
}

/// What a program needs and keeps outside the workspace.
///
/// A place starts with `/`, with `~`, or with a `$VARIABLE`, and is passed over if that has no value.
pub struct Footprint {
    /// Jobs may write these directories. One that is missing is created if the program is
    /// installed, or if its own variable is set. `user_caches.rs` has those that need no row.
    pub caches: Names,
    /// Jobs may write these too, but the program does without them, so they are never created.
    pub optional_caches: Names,
    /// Jobs share these entries of the user's cache directory, if the user has them.
    pub shared_caches: Names,
    /// The program locks these files, in a directory that is not writable.
    pub locks: Names,
    /// These places decide which code the program runs, so they stay read-only.
    pub settings: Names,
    /// These places hold logins, so they are hidden from jobs.
    pub secret_files: Names,
    /// The program must read these settings, so the tokens in them are only masked in output.
    pub token_files: Names,
    /// These variables name places, and commands inherit them. Each comes with what it stands for
    /// when it is not set.
    pub places: &'static [(&'static str, Option<&'static str>)],
    /// Commands inherit these variables, unless a name is a credential's.
    pub variables: Names,
    /// Commands also inherit the variables that start with one of these.
    pub variable_prefixes: Names,
}

impl Footprint {
    pub const NONE: Self = Self {
        caches: &[],
        optional_caches: &[],
        shared_caches: &[],
        locks: &[],
        settings: &[],
        secret_files: &[],
        token_files: &[],
        places: &[],
        variables: &[],
        variable_prefixes: &[],
    };
}
