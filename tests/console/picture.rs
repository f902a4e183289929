//! `docs/console.svg` is the real console's screen. To make it anew, on Linux:
//!
//!     OARLOCK_UPDATE_PICTURE=1 cargo test --test console picture

use std::fmt::Write;

use avt::{Color, Pen};
use regex::Regex;
use serde_json::json;

use crate::harness::{Console, top};
use crate::support::{Client, Era, Scratch};
use crate::window::Display;

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/console.svg");
const COLUMNS: u16 = 92;
const ROWS: u16 = 29;
const CELL: (usize, usize) = (9, 19);
const MARGIN: usize = 14;
const PAPER: &str = "#1b1e26";
const INK: &str = "#d8dce6";
const COLOURS: [&str; 8] = [
    PAPER, "#f07a83", "#9bd184", "#ecc774", "#6cb2f2", "#c98be0", "#62c4d0", INK,
];

const CART: &str = "export function total(items) {
  const sum = items.reduce((all, item) => all + item.price, 0);
  return Math.round(sum);
}
";

/// Two agents work in two workspaces. The commands are real, and `npm` and `cargo` are stand-ins.
#[test]
fn the_picture_in_the_manual_is_of_this_console() {
    // A longer path would wrap the question.
    let scratch = Scratch::new_in("/tmp".as_ref());
    let gate = scratch.gate("end");
    scratch.write("shop/cart.js", CART);
    scratch.write("billing/Cargo.toml", "");
    scratch.stand_in("npm", &format!("sleep 0.4; [ $1 = run ] || exit 1; {gate}"));
    scratch.stand_in("cargo", "sleep 1.2");
    let agent = |name| {
        Client::start(
            scratch.oarlock(&["--workspace", name, "serve"]),
            Era::LEGACY,
        )
    };
    let (mut shop, mut billing) = (agent("shop"), agent("billing"));
    billing.run("cargo test").exited(0);
    shop.run("npm test").exited(1);
    shop.run("sed -i 's/price/& * item.count/' cart.js")
        .exited(0);
    shop.cmd(json!({"command": "npm run dev", "wait": 2}));
    billing.run("git push --force origin main").is_in("refused");

    let console = Console::of(top(&scratch), COLUMNS, ROWS);
    console.is_on("git push");
    console.send("\x1b[B\x1b[B\t");
    console.is_on("sed");
    console.shows("* item.count, 0");
    console.send("\x1b[H");
    console.is_on("git push");
    console.offers("approve");
    let picture = console.0.look(|it| draw(it, &scratch));
    gate.open();
    if std::env::var_os("OARLOCK_UPDATE_PICTURE").is_some() {
        std::fs::write(PICTURE, &picture).unwrap();
    }
    // Ids, times and the shell's place differ from run to run.
    let words = |svg: &str| {
        let text = Regex::new(r"<[^>]*>|cmd_\w+|/[\w/]*/bash|[\d.]+s|\d+m")
            .unwrap()
            .replace_all(svg, " ");
        Vec::from_iter(text.split_whitespace().map(String::from))
    };
    let stored = std::fs::read_to_string(PICTURE).unwrap();
    assert_eq!(
        words(&picture),
        words(&stored),
        "see the top of {}",
        file!()
    );
}

fn draw(display: &Display, scratch: &Scratch) -> String {
    let (width, height) = (
        usize::from(COLUMNS) * CELL.0 + 2 * MARGIN,
        usize::from(ROWS) * CELL.1 + 2 * MARGIN,
    );
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15">
<title>oarlock top: a question waits above the jobs of two workspaces and one job's diff</title>
<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>
"#
    );
    let root = scratch.workspace().display().to_string();
    for (number, row) in display.terminal.screen().visible_rows().enumerate() {
        let (mut column, y) = (0, MARGIN + number * CELL.1);
        let is_alike = |one: &avt::Cell, other: &avt::Cell| {
            one.pen() == other.pen() && arms(one.char()).or(arms(other.char())).is_none()
        };
        for run in row.cells().chunk_by(is_alike) {
            let text = String::from_iter(run.iter().map(avt::Cell::char)).replace(&root, "~");
            draw_run(&mut svg, &text, run[0].pen(), MARGIN + column * CELL.0, y);
            column += run.len();
        }
        svg.push('\n');
    }
    assert!(!svg.contains(scratch.root().to_str().unwrap()), "{svg}");
    svg + "</svg>\n"
}

/// Lines are drawn as paths from a cell's middle, since fonts leave gaps between them.
fn arms(character: char) -> Option<(&'static str, u8)> {
    Some(match character {
        '─' => ("m-4.5 0h9", 1),
        '━' => ("m-4.5 0h9", 2),
        '│' => ("m0-9.5v19", 1),
        '┃' => ("m0-9.5v19", 2),
        '╭' => ("m0 9.5v-5q0-4.5 4.5-4.5", 1),
        '┏' => ("m0 9.5v-9.5h4.5", 2),
        '┓' => ("m0 9.5v-9.5h-4.5", 2),
        '┗' => ("m0-9.5v9.5h4.5", 2),
        '┛' => ("m0-9.5v9.5h-4.5", 2),
        _ => return None,
    })
}

fn draw_run(svg: &mut String, text: &str, pen: &Pen, x: usize, y: usize) {
    let mut ink = match pen.foreground() {
        Some(Color::Indexed(index)) => COLOURS[usize::from(index % 8)],
        _ if pen.is_faint() => "#858b9b",
        _ => INK,
    };
    if let Some((arms, width)) = text.chars().next().and_then(arms) {
        let path = format!("M{}.5 {}.5{arms}", x + CELL.0 / 2, y + CELL.1 / 2);
        return write!(
            svg,
            r#"<path d="{path}" fill="none" stroke="{ink}" stroke-width="{width}"/>"#
        )
        .unwrap();
    }
    if pen.is_inverse() {
        let (width, height) = (text.chars().count() * CELL.0, CELL.1);
        write!(
            svg,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{ink}"/>"#
        )
        .unwrap();
        ink = PAPER;
    }
    let weight = if pen.is_bold() {
        r#" font-weight="bold""#
    } else {
        ""
    };
    let (mut x, y) = (x, y + 14);
    // Each word has its own place, so that the columns hold in any font.
    for word in text.split(' ') {
        if !word.is_empty() {
            let word = word
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            write!(
                svg,
                r#"<text x="{x}" y="{y}" fill="{ink}"{weight}>{word}</text>"#
            )
            .unwrap();
        }
        x += (word.chars().count() + 1) * CELL.0;
    }
}
