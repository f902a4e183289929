//! What history needs to know of git's files. It never runs git, which a repository could turn
//! against us.

use std::collections::HashMap;
use std::path::Path;

use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::contents::Hash;

/// An entry starts with ten 32-bit numbers, of which these are read.
const WRITTEN_AT: usize = 8;
const MODE_AT: usize = 24;
const SIZE_AT: usize = 36;
const ID_AT: usize = 40;
const IS_EXTENDED: u16 = 0x4000;
const NAME_LENGTH: u16 = 0xfff;

/// Gives the outermost `.git` that `path` lies in.
pub fn directory_of(path: &Path) -> Option<&Path> {
    memchr::memmem::find(path.as_os_str().as_encoded_bytes(), b".git")?;
    path.ancestors()
        .skip(1)
        .filter(|above| above.ends_with(".git"))
        .last()
}

pub fn is_index(path: &Path) -> bool {
    path.ends_with("index") && directory_of(path).is_some()
}

/// Gives the git directory, which may be a bare one, if `path` lies in its store of objects.
pub fn owner_of_object(path: &Path) -> Option<&Path> {
    let is_part = |name: &[u8]| {
        matches!(name, b"pack" | b"info")
            || (name.len() == 2 && name.iter().all(u8::is_ascii_hexdigit))
    };
    let is_in_store = |part: &&Path| {
        part.file_name()
            .is_some_and(|name| is_part(name.as_encoded_bytes()))
            && part
                .parent()
                .is_some_and(|above| above.ends_with("objects"))
    };
    path.ancestors()
        .take(3)
        .find(is_in_store)?
        .parent()?
        .parent()
}

pub struct IndexEntry<'a> {
    /// These are the entry's bytes, from its first number to the end of its flags.
    head: &'a [u8],
    pub id: &'a [u8],
}

impl IndexEntry<'_> {
    /// Tells whether git last saw the file with this size and time, and so as it is staged.
    pub fn has_seen(&self, bytes: u64, written: i64) -> bool {
        let number = |at| number(self.head, at).map(i64::from).unwrap_or_default();
        number(SIZE_AT) == i64::from(bytes as u32)
            && number(WRITTEN_AT) * 1_000_000_000 + number(WRITTEN_AT + 4) == written
    }
}

/// Reads an index of version 2, 3 or 4, by each entry's path from the top of the work tree.
pub fn entries(index: &[u8]) -> HashMap<Vec<u8>, IndexEntry<'_>> {
    parse(index)
        .map(|(entries, _)| entries.into_iter().collect())
        .unwrap_or_default()
}

/// Sums up what an index stages, without the times and caches that a refresh rewrites.
pub fn staged(index: &[u8]) -> Option<u64> {
    // A split index keeps a part of what it stages in an extension.
    let (entries, _) = parse(index).filter(|(_, extensions)| !extensions.starts_with(b"link"))?;
    let parts = entries
        .iter()
        .flat_map(|(path, it)| [path, &it.head[MODE_AT..MODE_AT + 4], &it.head[ID_AT..]]);
    Some(Hash::short(parts))
}

/// Gives the name that git has for a file's content, in a repository whose names are this long.
pub fn object_id(content: &[u8], id_bytes: usize) -> Vec<u8> {
    let head = format!("blob {}\0", content.len());
    match id_bytes {
        32 => Sha256::new_with_prefix(head)
            .chain_update(content)
            .finalize()
            .to_vec(),
        _ => Sha1::new_with_prefix(head)
            .chain_update(content)
            .finalize()
            .to_vec(),
    }
}

type Parsed<'a> = (Vec<(Vec<u8>, IndexEntry<'a>)>, &'a [u8]);

/// Only the repository's settings say which hash it uses, but only one length fits the entries.
fn parse(index: &[u8]) -> Option<Parsed<'_>> {
    parse_with(index, 20).or_else(|| parse_with(index, 32))
}

fn parse_with(index: &[u8], id_bytes: usize) -> Option<Parsed<'_>> {
    let version = number(index.strip_prefix(b"DIRC")?, 0).filter(|it| (2..=4).contains(it))?;
    let (mut rest, mut entries, mut path) = (index.get(12..)?, Vec::new(), Vec::new());
    for _ in 0..number(index, 8)? {
        let flags_at = ID_AT + id_bytes;
        let flags = u16::from_be_bytes(*rest.get(flags_at..)?.first_chunk()?);
        let (head, mut tail) =
            rest.split_at_checked(flags_at + if flags & IS_EXTENDED == 0 { 2 } else { 4 })?;
        let dropped = if version == 4 {
            variable_number(&mut tail)?
        } else {
            path.len()
        };
        let length = memchr::memchr(0, tail)?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(&tail[..length]);
        if path.len() != usize::from(flags & NAME_LENGTH) {
            return None;
        }
        rest = match version {
            4 => &tail[length + 1..],
            _ => rest.get((head.len() + length + 1).next_multiple_of(8)..)?,
        };
        entries.push((
            path.clone(),
            IndexEntry {
                head,
                id: &head[ID_AT..flags_at],
            },
        ));
    }
    Some((entries, rest))
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Takes a number of one or two bytes, which is enough for the length of a path.
fn variable_number(bytes: &mut &[u8]) -> Option<usize> {
    let mut next = || bytes.split_off_first().map(|&byte| usize::from(byte));
    match next()? {
        small @ ..0x80 => Some(small),
        first => Some((((first & 0x7f) + 1) << 7) + next()?),
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn every_kind_of_index_gives_git_s_own_ids_and_is_the_same_after_a_refresh() {
        for (format, version) in [
            ("sha1", "2"),
            ("sha1", "4"),
            ("sha256", "2"),
            ("sha256", "4"),
        ] {
            let top = tempfile::tempdir().unwrap();
            let git = |words: &[&str]| {
                let mut git = Command::new("git");
                git.current_dir(&top)
                    .env("GIT_CONFIG_GLOBAL", top.path().join("none"))
                    .env_remove("GIT_DIR")
                    .env_remove("GIT_INDEX_FILE");
                assert!(git.args(words).output().unwrap().status.success());
                std::fs::read(top.path().join(".git/index")).unwrap_or_default()
            };
            let long = "a".repeat(150);
            git(&["init", "--object-format", format]);
            for name in [&*long, "b", "c"] {
                std::fs::write(top.path().join(name), name).unwrap();
            }
            git(&["add", "."]);
            let index = git(&["update-index", "--index-version", version]);
            for name in [&*long, "b", "c"] {
                let id = entries(&index)[name.as_bytes()].id;
                assert_eq!(id, object_id(name.as_bytes(), id.len()));
            }

            let file = std::fs::File::options()
                .write(true)
                .open(top.path().join("b"));
            file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
            let refreshed = git(&["update-index", "--refresh"]);
            assert!(refreshed != index && staged(&refreshed).unwrap() == staged(&index).unwrap());
            assert_ne!(staged(&git(&["rm", "--cached", "b"])), staged(&index));
            assert!((0..200).all(|length| staged(&index[..length]).is_none()));
        }
    }
}
