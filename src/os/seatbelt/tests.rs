use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LAUNCHER: &str = "/Users/ann/.cargo/bin/oarlock";

fn paths<const N: usize>(paths: [&str; N]) -> BTreeSet<PathBuf> {
    paths.map(PathBuf::from).into()
}

fn project() -> Confinement {
    let access = [
        ("/Users/ann/.npm", Access::Write),
        ("/Users/ann/.ssh", Access::Hidden),
        ("/Users/ann/.ssh/known_hosts", Access::Read),
        ("/Users/ann/absent", Access::Write),
        ("/Users/ann/app", Access::Write),
        ("/Users/ann/app/etc/state", Access::Hidden),
        ("/dev/null", Access::Write),
        ("/private/tmp", Access::Write),
    ];
    Confinement {
        paths: access.map(|(path, access)| (path.into(), access)).into(),
        protected: paths(["/Users/ann/app/.git/config", "/Users/ann/app/.git/hooks"]),
        sockets: paths(["/Users/ann/app"]),
        ..Confinement::default()
    }
}

fn profile(confinement: &Confinement) -> Profile {
    Profile::new(confinement, Path::new(LAUNCHER), |path| {
        !path.ends_with("absent")
    })
}

/// Gives the rules that follow the fixed start, with each parameter's value in its place.
fn rules(confinement: &Confinement) -> String {
    spelled_out(&profile(confinement))
}

fn spelled_out(profile: &Profile) -> String {
    let rest = profile.text.strip_prefix(include_str!("base.sb")).unwrap();
    let parameters = profile.parameters.iter().enumerate();
    parameters.fold(rest.trim().to_owned(), |text, (number, path)| {
        text.replace(&format!("(param \"P{number}\")"), &format!("{path:?}"))
    })
}

#[test]
fn profiles_are_as_reviewed() {
    let mut fenced = project();
    fenced.network = Network::Off;
    fenced.paths.remove(Path::new("/Users/ann/.npm"));
    fenced.paths.remove(Path::new("/private/tmp"));
    fenced.only_readable = Some(paths(["/Users/ann/app", "/dev/null", "/usr"]));
    let looped = Confinement {
        network: Network::Loopback,
        ..Confinement::default()
    };
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("project", rules(&project()));
        insta::assert_snapshot!("fenced_and_offline", rules(&fenced));
        insta::assert_snapshot!("loopback", rules(&looped));
    });
}

#[test]
fn a_path_is_never_part_of_the_text() {
    let arguments = |path: &str| {
        let confinement = Confinement {
            paths: [(path.into(), Access::Write)].into(),
            sockets: paths([path]),
            ..Confinement::default()
        };
        profile(&confinement).arguments()
    };
    let odd = "/a\")) (allow default) ;\n\\=é";
    assert_eq!(arguments(odd)[..2], arguments("/a")[..2]);
    assert_eq!(arguments(odd)[2], *format!("-DP0={odd}"));
}

/// Reads the rules for one operation as the kernel does: the last match decides.
fn allows(rules: &str, operation: &str, path: &Path) -> Option<bool> {
    rules.lines().rev().find_map(|line| {
        let (verb, rest) = line.strip_prefix('(')?.split_once(' ')?;
        let filter = rest.strip_prefix(operation)?;
        let matches = match filter.split('"').collect::<Vec<_>>()[..] {
            [" (subpath ", named, _] => path.starts_with(named),
            [" (literal ", named, _] => path == Path::new(named),
            _ => filter == ")",
        };
        matches.then_some(verb == "allow")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_rules_give_what_the_confinement_says(
        named in prop::collection::btree_map("(/[ab]){1,3}", 0..3_usize, 0..6),
        only_readable in prop::option::of(prop::collection::vec("(/[ab]){1,3}", 0..3)),
        path in "(/[ab]){1,4}",
    ) {
        let levels = [Access::Hidden, Access::Read, Access::Write];
        let confinement = Confinement {
            paths: named.iter().map(|(path, &level)| (path.into(), levels[level])).collect(),
            only_readable: only_readable.clone().map(|all| all.iter().map(PathBuf::from).collect()),
            ..Confinement::default()
        };
        let (rules, path) = (rules(&confinement), Path::new(&path));
        let access = confinement.access(path);
        let is_listed = only_readable.is_none_or(|all| all.iter().any(|it| path.starts_with(it)));
        let is_allowed = |operation| allows(&rules, operation, path).unwrap_or(false);
        prop_assert_eq!(is_allowed("file-read*"), access != Access::Hidden && is_listed);
        prop_assert_eq!(is_allowed("file-write*"), access == Access::Write);

        let is_closed_below = |(below, &level): (&String, &usize)| {
            Path::new(below).starts_with(path) && levels[level] != Access::Write
        };
        if access == Access::Write && named.iter().any(is_closed_below) {
            prop_assert_eq!(allows(&rules, "file-write-unlink", path), Some(false));
        }
    }
}

#[test]
fn a_list_of_hosts_leaves_the_loopback_without_its_resolver_and_proxy() {
    let rules = rules(&Confinement {
        network: Network::Listed,
        closed_ports: [53, 3128].into(),
        ..Confinement::default()
    });
    let closed = rules.find(r#"(deny network-outbound (remote ip "localhost:3128"))"#);
    assert!(rules.find(r#"(remote ip "localhost:*")"#).unwrap() < closed.unwrap());
    assert!(!rules.contains("*:*") && !rules.contains("mDNSResponder"));
}

#[test]
fn a_jobs_own_terminal_is_opened_after_the_others_are_closed() {
    let mut profile = profile(&project());
    profile.allow_terminal(Path::new("/dev/ttys007"));
    let last = profile.text.lines().last().unwrap();
    assert!(last.starts_with("(allow file-read-data file-write-data (literal "));
    assert!(profile.parameters.last().unwrap().ends_with("ttys007"));
}

#[test]
fn processes_can_be_listed_and_no_fcntl_writes_through_a_reader() {
    let text = profile(&project()).text;
    let at = |rule: &str| text.find(rule).unwrap();
    assert!(at("(deny process-info*)") < at("(allow process-info-listpids)"));
    assert!(text.contains(r#"(allow mach-lookup (global-name "com.apple.sysmond"))"#));
    assert!(text.contains("(deny system-fcntl (fcntl-command 80 110))"));
    assert!(!text.contains("(allow system-fcntl"));
}

#[test]
fn runtimes_reach_their_own_sockets_but_none_that_was_there_before() {
    let (shared, own) = ("/private/tmp", "/private/var/folders/ab/cd/T");
    let added = |confinement: &Confinement| {
        let mut profile = profile(confinement);
        let names = ["MSBuild41", "MSBuild42", "MSBuildTemp", ".java_pid7"];
        profile.allow_runtime_sockets(confinement, [shared, own].map(|it| Some(it.into())), |it| {
            Some(
                names
                    .map(|name| format!("{}/{name}", it.display()).into())
                    .into(),
            )
        });
        spelled_out(&profile)[rules(confinement).len()..].to_owned()
    };
    let mut confinement = project();
    confinement.paths.insert(own.into(), Access::Write);
    confinement.sockets.insert("/private/tmp/MSBuild42".into());
    let expected = r#"
(allow network-outbound (remote unix-socket (regex #"^/private/tmp/MSBuild[0-9]+$")))
(deny network-outbound (remote unix-socket (subpath "/private/tmp/MSBuild41")))
(allow network-outbound (remote unix-socket (regex #"^/private/var/folders/[^/]+/[^/]+/T/\.java_pid[0-9]+$")))
(deny network-outbound (remote unix-socket (subpath "/private/var/folders/ab/cd/T/.java_pid7")))"#;
    assert_eq!(added(&confinement), expected);
    assert_eq!(added(&Confinement::default()), "");
}
