use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::Path;

use fastrand::Rng;
use tempfile::tempdir;

use super::*;

fn numbered(lines: u64) -> Vec<u8> {
    let text: String = (1..=lines).map(|n| format!("{n}\n")).collect();
    text.into_bytes()
}

fn write(dir: &Path, cap: u64, output: &[u8]) -> Writer {
    let mut writer = Writer::new(dir.to_owned(), "out", cap);
    output.chunks(50_000).for_each(|chunk| writer.append(chunk));
    writer
}

fn open(dir: &Path, writer: &Writer) -> Reader {
    Reader::open(dir, "out", Some(&writer.extent())).unwrap()
}

fn size_on_disk(dir: &Path) -> u64 {
    let entries = fs::read_dir(dir).unwrap();
    entries.map(|e| e.unwrap().metadata().unwrap().len()).sum()
}

/// Checks every byte, every gap and the start of every `step`th line. Returns which bytes are held.
fn verify(reader: &Reader, output: &[u8], step: usize) -> Vec<bool> {
    let mut held = Vec::new();
    let mut check = |chunk: Chunk<'_>| {
        let rest = &output[held.len()..];
        match chunk {
            Chunk::Bytes(bytes) => {
                assert!(!bytes.is_empty() && rest.starts_with(bytes));
                held.resize(held.len() + bytes.len(), true);
            }
            Chunk::Gap { lines, bytes } => {
                let lost = memchr::memchr_iter(b'\n', &rest[..bytes as usize]);
                assert_eq!(lines, lost.count() as u64);
                held.resize(held.len() + bytes as usize, false);
            }
        }
        ControlFlow::Continue(())
    };
    reader.scan(Position::default(), &mut check).unwrap();
    assert_eq!(held.len(), output.len());

    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', output).collect();
    assert_eq!(reader.end().line, newlines.len() as u64);
    let starts = [0].into_iter().chain(newlines.iter().map(|at| at + 1));
    for (line, start) in starts.enumerate().step_by(step) {
        let found = reader.seek_line(line as u64 + 1).unwrap();
        let offset = found.offset as usize;
        assert_eq!(
            found.line as usize,
            newlines.partition_point(|&n| n < offset)
        );
        if held.get(start) == Some(&true) {
            assert_eq!(offset, start);
        } else {
            assert!(offset <= start && !held[offset..start].contains(&true));
        }
    }
    held
}

#[test]
fn random_output_reads_back_under_any_chunking_and_cap() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let line_len = rng.u32(2..200);
        let output: Vec<u8> = (0..rng.usize(0..3000))
            .map(|_| {
                if rng.u32(..line_len) == 0 {
                    b'\n'
                } else {
                    rng.u8(..)
                }
            })
            .collect();
        let cap = if seed < 20 { seed } else { rng.u64(20..5000) };
        let dir = tempdir().unwrap();
        let mut writer = Writer::new(dir.path().to_owned(), "out", cap);
        let mut rest = &output[..];
        while !rest.is_empty() {
            let (chunk, later) = rest.split_at(rng.usize(0..=rest.len().min(300)));
            writer.append(chunk);
            rest = later;
            if rng.bool() {
                writer.close();
            }
            assert_eq!(writer.disk_bytes(), size_on_disk(dir.path()));
            assert!(writer.disk_bytes() <= cap, "seed {seed}");
        }
        let reader = open(dir.path(), &writer);
        let held = verify(&reader, &output, 1);
        assert_eq!(writer.extent().capped, output.len() as u64 > cap);
        assert_eq!(writer.extent().capped, held.contains(&false));
        if cap >= 2 {
            let quarter = output.len().min(cap as usize / 4);
            assert!(held.iter().take(quarter).all(|&is_held| is_held));
            assert!(held.iter().rev().take(quarter).all(|&is_held| is_held));
            let lines = output.split_inclusive(|&byte| byte == b'\n');
            assert_eq!(reader.line_count(), lines.count() as u64);
            let without_extent = Reader::open(dir.path(), "out", None).unwrap();
            assert_eq!(verify(&without_extent, &output, 1), held);
        }
    }
}

#[test]
fn small_output_is_one_plain_file() {
    let dir = tempdir().unwrap();
    let mut writer = Writer::new(dir.path().to_owned(), "out", 1 << 30);
    assert_eq!(
        Reader::open(dir.path(), "out", None).unwrap().line_count(),
        0
    );
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    writer.prepare();
    writer.append(b"hello\n");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    assert_eq!(fs::read(dir.path().join("out.log")).unwrap(), b"hello\n");
}

#[test]
fn indexes_count_towards_the_cap_and_damage_shifts_no_line() {
    let (dir, output, cap) = (tempdir().unwrap(), numbered(900_000), 5_000_000);
    let writer = write(dir.path(), cap, &output);
    assert_eq!(writer.disk_bytes(), size_on_disk(dir.path()));
    assert!(writer.disk_bytes() <= cap);
    let log = dir.path().join("out.log");
    assert_eq!(layout::read_checkpoints(&log).len(), 9);
    let before_damage = open(dir.path(), &writer);
    verify(&before_damage, &output, 49_999);

    let shorten = |path: &Path, len| File::options().write(true).open(path)?.set_len(len);
    shorten(&log, 700_001).unwrap();
    shorten(&layout::index_path(&log), 40).unwrap();
    assert_eq!(layout::read_checkpoints(&log).len(), 1);
    for reader in [before_damage, open(dir.path(), &writer)] {
        let held = verify(&reader, &output, 49_999);
        assert!(held[700_000] && !held[700_001]);
    }
    fs::remove_file(&log).unwrap();
    assert!(!verify(&open(dir.path(), &writer), &output, 449_999)[0]);
}

#[test]
fn segments_end_at_line_ends() {
    let dir = tempdir().unwrap();
    write(dir.path(), 1000, &numbered(2000));
    for entry in fs::read_dir(dir.path()).unwrap() {
        assert!(fs::read(entry.unwrap().path()).unwrap().ends_with(b"\n"));
    }
}

#[test]
fn a_snapshot_survives_rotation() {
    let (dir, output) = (tempdir().unwrap(), numbered(1000));
    let mut writer = write(dir.path(), 1000, &output);
    let (extent, reader) = (writer.extent(), open(dir.path(), &writer));
    let held = verify(&reader, &output, 7);
    writer.append(&output);
    assert_eq!(verify(&reader, &output, 7), held);
    let late = Reader::open(dir.path(), "out", Some(&extent)).unwrap();
    assert_eq!(verify(&late, &output, 7).last(), Some(&false));
}

#[test]
fn archives_in_one_directory_stay_apart() {
    let (dir, output) = (tempdir().unwrap(), numbered(100));
    Writer::new(dir.path().to_owned(), "30", 100).append(&numbered(999));
    Writer::new(dir.path().to_owned(), "3", 100).append(&output);
    verify(&Reader::open(dir.path(), "3", None).unwrap(), &output, 1);
}

#[test]
fn a_write_error_keeps_the_counts_the_start_and_the_end() {
    let scratch = tempdir().unwrap();
    let dir = scratch.path().join("missing");
    for (lines, is_whole) in [(3, true), (5000, true), (100_000, false)] {
        let output = numbered(lines);
        let extent = write(&dir, 1 << 30, &output).extent();
        assert!(extent.write_error.is_some());
        assert!(extent.rescued.iter().all(|p| p.bytes.len() <= 16 * 1024));
        let sent = serde_json::to_string(&extent).unwrap();
        let extent: Extent = serde_json::from_str(&sent).unwrap();
        let reader = Reader::open(&dir, "out", Some(&extent)).unwrap();
        let held = verify(&reader, &output, 997);
        assert!(held[0] && held[held.len() - 1]);
        assert_eq!(!held.contains(&false), is_whole);
    }
}

#[test]
fn a_file_deleted_midway_is_not_restarted_at_the_wrong_offset() {
    let dir = tempdir().unwrap();
    let mut writer = write(dir.path(), 1000, b"one\n");
    writer.close();
    fs::remove_file(dir.path().join("out.log")).unwrap();
    writer.append(b"two\n");
    let held = verify(&open(dir.path(), &writer), b"one\ntwo\n", 1);
    assert!(!held[3] && held[4]);
}
