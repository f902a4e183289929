use fastrand::Rng;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::store::archive::Writer;

struct Archive {
    reader: Reader,
    _dir: TempDir,
}

impl Archive {
    fn capped(output: &str, cap: u64) -> Self {
        let dir = tempdir().unwrap();
        let mut writer = Writer::new(dir.path().to_owned(), "out", cap);
        writer.append(output.as_bytes());
        let reader = Reader::open(dir.path(), "out", Some(&writer.extent())).unwrap();
        Self { reader, _dir: dir }
    }

    fn new(output: &str) -> Self {
        Self::capped(output, 1 << 30)
    }

    fn source(&self, limit_chars: usize) -> Source<'_> {
        Source {
            reader: &self.reader,
            id: "job",
            limit_chars,
            plays: false,
            door: &FrontDoor::TOOLS,
            time: TimeLimit::default(),
        }
    }

    fn get(&self, selector: Selector, limit: usize) -> (String, String) {
        let found = select(self.source(limit), &selector).unwrap();
        assert!(found.text.chars().count() <= limit);
        (found.text, found.note.unwrap_or_default())
    }

    fn error(&self, selector: Selector) -> String {
        select(self.source(1000), &selector)
            .unwrap_err()
            .to_string()
    }
}

fn numbered(first: u64, last: u64) -> String {
    (first..=last).map(|n| format!("{n}\n")).collect()
}

fn lines(start: u64, end: Option<u64>) -> Selector {
    Selector::Lines { start, end }
}

fn search(pattern: &str, context: usize, from_line: u64) -> Selector {
    Selector::Search {
        pattern: pattern.to_owned(),
        context,
        from_line,
    }
}

fn json(path: &str) -> Selector {
    Selector::JsonPath(path.to_owned())
}

fn pair(text: &str, note: &str) -> (String, String) {
    (text.to_owned(), note.to_owned())
}

fn resume_line(note: &str) -> Option<u64> {
    note.rsplit_once("start_line=")?
        .1
        .trim_end_matches(']')
        .parse()
        .ok()
}

fn random_output(rng: &mut Rng) -> String {
    let line = |_| {
        let letters = (0..rng.usize(..8)).map(|_| ['a', 'b', ' ', 'é'][rng.usize(..4)]);
        letters.chain(['\n']).collect::<String>()
    };
    (0..200).map(line).collect::<String>() + ["", "ab"][rng.usize(..2)]
}

#[test]
fn lines_are_exact_and_a_cut_says_how_to_go_on() {
    let archive = Archive::new(&numbered(1, 100));
    assert_eq!(archive.get(Selector::Head(2), 99), pair("1\n2\n", ""));
    assert_eq!(archive.get(Selector::Tail(2), 99), pair("99\n100\n", ""));
    assert_eq!(
        archive.get(lines(100, Some(u64::MAX)), 99),
        pair("100\n", "")
    );
    assert_eq!(
        archive.get(lines(u64::MAX, None), 99),
        pair("", "[the output ends at line 100]")
    );
    let note = "[cut after line 11 of 100 · expand id=job start_line=12 end_line=50]";
    assert_eq!(archive.get(lines(10, Some(50)), 8), pair("10\n11\n", note));
    let note = "[cut before line 99 of 100 · expand id=job start_line=1 end_line=98]";
    assert_eq!(
        archive.get(Selector::Tail(u64::MAX), 8),
        pair("99\n100\n", note)
    );
    assert!(
        archive
            .error(lines(5, Some(4)))
            .contains("before start_line")
    );
    assert_eq!(
        Archive::new("").get(Selector::Tail(3), 9),
        pair("", "[no output]")
    );
}

#[test]
fn following_the_notes_reads_every_line() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let output = random_output(&mut rng);
        let archive = Archive::capped(&output, output.len() as u64);
        let (mut read, mut next) = (String::new(), Some(1));
        while let Some(start) = next {
            let (text, note) = archive.get(lines(start, None), rng.usize(8..300));
            read += &text;
            next = resume_line(&note);
        }
        assert_eq!(read, output, "seed {seed}");
    }
}

#[test]
fn search_agrees_with_trying_each_line_alone() {
    for seed in 0..80 {
        let mut rng = Rng::with_seed(seed);
        let output = random_output(&mut rng);
        let archive = Archive::capped(&output, output.len() as u64);
        let pattern = ["ab", "^$", r"a\s+b", "a[^é]*é", r"\Aé", "b$", "", "bbb"][seed as usize % 8];
        let (regex, context) = (regex::Regex::new(pattern).unwrap(), rng.usize(..4));
        let hits: Vec<bool> = output.lines().map(|line| regex.is_match(line)).collect();
        let (mut expected, mut last) = (String::new(), None);
        for (at, line) in output.lines().enumerate() {
            if hits[at.saturating_sub(context)..hits.len().min(at + context + 1)].contains(&true) {
                if context > 0 && last.is_some_and(|last| last + 1 < at) {
                    expected += "--\n";
                }
                expected += &format!("{}{}{line}\n", at + 1, if hits[at] { ':' } else { '-' });
                last = Some(at);
            }
        }
        assert_eq!(
            archive.get(search(pattern, context, 1), 99_999).0,
            expected,
            "seed {seed}"
        );

        let (mut paged, mut next) = (String::new(), Some(1));
        while let Some(start) = next {
            let (text, note) = archive.get(search(pattern, context, start), 120);
            paged += &text;
            next = resume_line(&note);
        }
        let is_hit = |line: &&str| line.contains(':');
        assert!(
            paged
                .lines()
                .filter(is_hit)
                .eq(expected.lines().filter(is_hit)),
            "seed {seed}"
        );
    }
}

#[test]
fn search_takes_crlf_and_explains_failure() {
    let archive = Archive::new("a\r\nb\r\n\r\nb\r\n");
    assert_eq!(archive.get(search("b$", 0, 1), 99).0, "2:b\r\n4:b\r\n");
    assert_eq!(archive.get(search("^$", 0, 1), 99).0, "3:\r\n");
    assert_eq!(
        archive.get(search("z", usize::MAX, 1), 99),
        pair("", "[no match in 4 line(s)]")
    );
    assert!(
        archive
            .error(search("(", 0, 1))
            .contains("regular expression")
    );
}

#[test]
fn every_part_of_an_enormous_line_can_be_reached() {
    let filler = "é".repeat(700_000);
    let archive = Archive::new(&format!("first\n<{filler}needle{filler}>"));
    let (text, note) = archive.get(lines(2, None), 10);
    assert!(text == "<ééééééééé" && note.contains("line 2 is cut short"));
    let (text, note) = archive.get(Selector::Tail(1), 3);
    assert!(text == "éé>" && note.contains("only the end of line 2"));
    let (text, note) = archive.get(search("needle", 1, 1), 999);
    assert!(text.starts_with("1-first\n2:…é") && text.contains("éneedleé"));
    assert!(text.ends_with("é…\n") && note.contains("long line"));
    assert!(archive.get(search(">$", 0, 1), 999).0.ends_with("é>\n"));
    assert_eq!(archive.get(search("^é|é$", 0, 1), 999).0, "");
}

#[test]
fn lines_that_are_gone_are_named_and_the_rest_keep_their_numbers() {
    let archive = Archive::capped(&numbered(1, 9999), 1000);
    let (start, note) = archive.get(lines(1, None), 9999);
    let (last_kept, resumed) = (start.lines().count() as u64, resume_line(&note).unwrap());
    assert_eq!(start, numbered(1, last_kept));
    let gone = format!(
        "lines {}-{} are no longer archived",
        last_kept + 1,
        resumed - 1
    );
    assert!(note.contains(&gone));
    let (end, gone) = (numbered(resumed, 9999), format!("[{gone}]"));
    assert_eq!(archive.get(lines(5000, Some(5001)), 99), pair("", &gone));
    assert_eq!(archive.get(lines(5000, None), 9999), pair(&end, &gone));
    assert_eq!(archive.get(Selector::Tail(5000), 9999), pair(&end, &gone));
    assert_eq!(
        archive.get(search("^(5000|9998)$", 0, 1), 99),
        pair("9998:9998\n", &gone)
    );
    assert!(archive.error(json("a")).contains("no longer archived"));
}

#[test]
fn json_paths_select_the_value_as_printed() {
    let archive = Archive::new(
        "\u{feff}{\"data\": {\"items\": [1.50, {\"b.c\": \"x\"}], \"$id\": null}}\r\n",
    );
    for path in [
        "data.items.0",
        "$.data.items[0]",
        ".data[\"items\"].[0]",
        "['data'].items.0",
    ] {
        assert_eq!(archive.get(json(path), 99), pair("1.50", ""), "{path}");
    }
    assert_eq!(archive.get(json("data.items[1].\"b.c\""), 99).0, "\"x\"");
    assert_eq!(archive.get(json("data.$id"), 99).0, "null");
    let message = r#"no "item" in $.data, which is an object with keys "items", "$id""#;
    assert_eq!(archive.error(json("data.item")), message);
    assert!(
        archive
            .error(json("data.items.2"))
            .ends_with("indexes 0 to 1")
    );
    assert!(archive.error(json("data[0")).contains("not a path"));
    assert!(archive.error(json(&"a.".repeat(65))).contains("64 steps"));
    assert!(
        Archive::new("{}\n{}\n")
            .error(json("$"))
            .contains("not one JSON value")
    );
}

#[test]
fn a_large_value_shows_its_shape_and_a_huge_output_is_refused() {
    let archive = Archive::new(&format!("{{\"n\": 7, \"rows\": [{}0]}}", "0,".repeat(999)));
    let (text, note) = archive.get(json("$"), 200);
    assert_eq!(text, "\"n\": 7\n\"rows\": an array of 2,001 bytes\n");
    assert!(note.contains("2 of its 2 members"));
    let huge = Archive::capped(&" ".repeat((16 << 20) + 1), 1 << 20);
    assert!(huge.error(json("$")).contains("16 MiB"));
}

#[test]
fn a_search_whose_time_is_up_ends_and_says_where_to_go_on() {
    let archive = Archive::new(&numbered(1, 100_000));
    let interrupt = crate::os::Interrupt::new().unwrap();
    interrupt.raise();
    let time = TimeLimit {
        deadline: None,
        interrupt: Some(&interrupt),
    };
    let search = Selector::Search {
        pattern: "^99999$".into(),
        context: 0,
        from_line: 1,
    };
    let found = select(
        Source {
            time,
            ..archive.source(1000)
        },
        &search,
    )
    .unwrap();
    let note = "[no match so far · out of time; repeat this search of id=job with start_line=6776]";
    assert_eq!((&*found.text, found.note.as_deref()), ("", Some(note)));
}
