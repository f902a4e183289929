//! The commands and flags of gh that may run with the person's login. Nothing else does.
//!
//! A flag is `long` or `s|long`, and then `=` if it takes a value, `<` if that names a file to read, or
//! `@` if it is a field whose value may name one. A closing `!` makes the call a write that asks.
//! `+json` stands for the three flags that shape output, and `+body` for the two that give a text.
//!
//! A flag that starts a program, shows the token or works on a local repository has no place here.

use Effect::{Opens, Reads, Writes};
use Operands::{Files, FilesAfterTag, Plain, Repository, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It opens an issue or a pull request, or comments on one.
    Opens,
    Writes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    /// These are numbers, names or URLs.
    Plain,
    /// gh takes no host from these.
    Text,
    Repository,
    Files,
    FilesAfterTag,
}

pub type Row = (&'static str, Effect, Operands, &'static str);

pub const SETS: [(&str, &str); 2] = [
    ("+json", "json= q|jq= t|template="),
    ("+body", "b|body= F|body-file<"),
];
/// The commands of these groups also take `--repo`.
pub const WITH_REPOSITORY: [&str; 10] = [
    "pr", "issue", "run", "workflow", "release", "label", "cache", "secret", "variable", "ruleset",
];
pub const OTHER_NAMES: [(&str, &str); 3] = [("ls", "list"), ("new", "create"), ("co", "checkout")];

#[rustfmt::skip]
pub const COMMANDS: &[Row] = &[
    ("api", Reads, Text, "allow-escape-sequences cache= F|field@ H|header= hostname= i|include input< q|jq= \
        X|method= paginate p|preview= f|raw-field= silent slurp t|template="),
    ("auth status", Reads, Plain, "a|active h|hostname= json= jq= template="),
    ("status", Reads, Plain, "e|exclude= o|org="),

    ("pr list", Reads, Plain, "+json app= a|assignee= A|author= B|base= d|draft H|head= l|label= L|limit= \
        S|search= s|state="),
    ("pr view", Reads, Plain, "+json c|comments"),
    ("pr status", Reads, Plain, "+json c|conflict-status"),
    ("pr diff", Reads, Plain, "allow-escape-sequences color= e|exclude= name-only patch"),
    ("pr checks", Reads, Plain, "+json fail-fast i|interval= required watch"),
    ("pr checkout", Reads, Plain, "b|branch= detach f|force recurse-submodules"),
    ("pr create", Opens, Plain, "+body a|assignee= B|base= d|draft dry-run f|fill fill-first fill-verbose \
        H|head= l|label= m|milestone= no-maintainer-edit p|project=! r|reviewer= t|title="),
    ("pr comment", Opens, Plain, "+body create-if-none delete-last! edit-last! yes"),
    ("pr review", Opens, Plain, "+body a|approve! c|comment r|request-changes!"),
    ("pr edit", Writes, Plain, "+body add-assignee= add-label= add-project= add-reviewer= B|base= m|milestone= \
        remove-assignee= remove-label= remove-milestone remove-project= remove-reviewer= t|title="),
    ("pr merge", Writes, Plain, "+body admin A|author-email= auto d|delete-branch disable-auto \
        match-head-commit= m|merge r|rebase s|squash t|subject="),
    ("pr close", Writes, Plain, "c|comment= d|delete-branch"),
    ("pr reopen", Writes, Plain, "c|comment="),
    ("pr ready", Writes, Plain, "undo"),
    ("pr revert", Writes, Plain, "+body d|draft t|title="),
    ("pr update-branch", Writes, Plain, "rebase"),
    ("pr lock", Writes, Plain, "r|reason="),
    ("pr unlock", Writes, Plain, ""),

    ("issue list", Reads, Plain, "+json app= a|assignee= A|author= l|label= L|limit= mention= m|milestone= \
        S|search= s|state= type="),
    ("issue view", Reads, Plain, "+json c|comments"),
    ("issue status", Reads, Plain, "+json"),
    ("issue create", Opens, Plain, "+body a|assignee= blocked-by=! blocking=! l|label= m|milestone= parent=! \
        p|project=! t|title= type="),
    ("issue comment", Opens, Plain, "+body create-if-none delete-last! edit-last! yes"),
    ("issue edit", Writes, Plain, "+body add-assignee= add-blocked-by= add-blocking= add-label= add-project= \
        add-sub-issue= m|milestone= parent= remove-assignee= remove-blocked-by= remove-blocking= remove-label= \
        remove-milestone remove-parent remove-project= remove-sub-issue= remove-type t|title= type="),
    ("issue close", Writes, Plain, "c|comment= duplicate-of= r|reason="),
    ("issue reopen", Writes, Plain, "c|comment="),
    ("issue delete", Writes, Plain, "yes"),
    ("issue develop", Writes, Plain, "b|base= l|list n|name="),
    ("issue transfer", Writes, Plain, ""),
    ("issue lock", Writes, Plain, "r|reason="),
    ("issue unlock", Writes, Plain, ""),
    ("issue pin", Writes, Plain, ""),
    ("issue unpin", Writes, Plain, ""),

    ("run list", Reads, Plain, "+json a|all b|branch= c|commit= created= e|event= L|limit= s|status= u|user= \
        w|workflow="),
    ("run view", Reads, Plain, "+json a|attempt= exit-status j|job= log log-failed v|verbose"),
    ("run watch", Reads, Plain, "compact exit-status i|interval="),
    ("run download", Reads, Plain, "D|dir= n|name= p|pattern="),
    ("run rerun", Writes, Plain, "d|debug failed j|job="),
    ("run cancel", Writes, Plain, "force"),
    ("run delete", Writes, Plain, ""),
    ("workflow list", Reads, Plain, "+json a|all L|limit="),
    ("workflow view", Reads, Plain, "r|ref= y|yaml"),
    ("workflow run", Writes, Plain, "F|field@ json f|raw-field= r|ref="),
    ("workflow enable", Writes, Plain, ""),
    ("workflow disable", Writes, Plain, ""),
    ("cache list", Reads, Plain, "+json k|key= L|limit= O|order= r|ref= S|sort="),
    ("cache delete", Writes, Plain, "a|all r|ref= succeed-on-no-caches"),

    ("release list", Reads, Plain, "+json exclude-drafts exclude-pre-releases L|limit= O|order="),
    ("release view", Reads, Plain, "+json"),
    ("release download", Reads, Plain, "A|archive= clobber D|dir= O|output= p|pattern= skip-existing"),
    ("release create", Writes, FilesAfterTag, "discussion-category= d|draft fail-on-no-commits generate-notes \
        latest n|notes= F|notes-file< notes-start-tag= p|prerelease target= t|title= verify-tag"),
    ("release edit", Writes, Plain, "discussion-category= draft latest n|notes= F|notes-file< prerelease tag= \
        target= t|title= verify-tag"),
    ("release upload", Writes, FilesAfterTag, "clobber"),
    ("release delete", Writes, Plain, "cleanup-tag y|yes"),
    ("release delete-asset", Writes, Plain, "y|yes"),

    ("repo view", Reads, Repository, "+json b|branch="),
    ("repo list", Reads, Plain, "+json archived fork l|language= L|limit= no-archived source topic= visibility="),
    ("repo clone", Reads, Repository, ""),
    ("repo create", Writes, Repository, "add-readme d|description= disable-issues disable-wiki g|gitignore= \
        h|homepage= include-all-branches internal l|license= private public t|team= p|template="),
    ("repo fork", Writes, Repository, "default-branch-only fork-name= org="),
    ("repo edit", Writes, Repository, "accept-visibility-change-consequences add-topic= allow-forking \
        allow-update-branch default-branch= delete-branch-on-merge d|description= enable-auto-merge \
        enable-discussions enable-issues enable-merge-commit enable-projects enable-rebase-merge \
        enable-squash-merge enable-wiki h|homepage= remove-topic= template visibility="),
    ("repo archive", Writes, Repository, "y|yes"),
    ("repo unarchive", Writes, Repository, "y|yes"),
    ("repo delete", Writes, Repository, "yes"),
    ("ruleset list", Reads, Plain, "L|limit= o|org= p|parents"),
    ("ruleset view", Reads, Plain, "o|org= p|parents"),
    ("ruleset check", Reads, Plain, "default"),
    ("org list", Reads, Plain, "L|limit="),

    ("label list", Reads, Plain, "+json L|limit= order= S|search= sort="),
    ("label create", Writes, Text, "c|color= d|description= f|force"),
    ("label edit", Writes, Text, "c|color= d|description= n|name="),
    ("label delete", Writes, Text, "yes"),
    ("secret list", Reads, Plain, "+json a|app= e|env= o|org= u|user"),
    ("secret set", Writes, Plain, "a|app= b|body= e|env= f|env-file< o|org= r|repos= u|user v|visibility="),
    ("secret delete", Writes, Plain, "a|app= e|env= o|org= u|user"),
    ("variable list", Reads, Plain, "+json e|env= o|org="),
    ("variable get", Reads, Plain, "+json e|env= o|org="),
    ("variable set", Writes, Plain, "b|body= e|env= f|env-file< o|org= r|repos= v|visibility="),
    ("variable delete", Writes, Plain, "e|env= o|org="),
    ("gist list", Reads, Plain, "filter= include-content L|limit= public secret"),
    ("gist view", Reads, Text, "f|filename= files r|raw"),
    ("gist create", Writes, Files, "d|desc= f|filename= p|public"),
    ("gist delete", Writes, Text, "yes"),
    ("project list", Reads, Plain, "closed format= q|jq= L|limit= owner= t|template="),
    ("project view", Reads, Plain, "format= q|jq= owner= t|template="),
    ("project item-list", Reads, Plain, "format= q|jq= L|limit= owner= t|template="),
    ("project field-list", Reads, Plain, "format= q|jq= L|limit= owner= t|template="),

    ("search code", Reads, Text, "+json extension= filename= language= L|limit= match= owner= R|repo= size="),
    ("search commits", Reads, Text, "+json author= author-date= author-email= author-name= committer= \
        committer-date= committer-email= committer-name= hash= L|limit= merge order= owner= parent= R|repo= sort= \
        tree= visibility="),
    ("search issues", Reads, Text, "+json app= archived assignee= author= closed= commenter= comments= created= \
        include-prs interactions= involves= label= language= L|limit= locked match= mentions= milestone= \
        no-assignee no-label no-milestone no-project order= owner= project= reactions= R|repo= sort= state= \
        team-mentions= updated= visibility="),
    ("search prs", Reads, Text, "+json app= archived assignee= author= B|base= checks= closed= commenter= \
        comments= created= draft H|head= interactions= involves= label= language= L|limit= locked match= \
        mentions= merged merged-at= milestone= no-assignee no-label no-milestone no-project order= owner= \
        project= reactions= R|repo= review= review-requested= reviewed-by= sort= state= team-mentions= updated= \
        visibility="),
    ("search repos", Reads, Text, "+json archived created= followers= forks= good-first-issues= \
        help-wanted-issues= include-forks= language= license= L|limit= match= number-topics= order= owner= \
        size= sort= stars= topic= updated= visibility="),
];
