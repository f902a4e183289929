//! Proves a fast-forward from commits that a job shows. Only their hashes are trusted.

use std::collections::HashSet;

use sha1::Sha1;
use sha2::{Digest, Sha256};

const MOST_COMMITS: usize = 2_000_000;

/// The commits that are known to lead to one commit.
pub struct Ancestry {
    ids: HashSet<Vec<u8>>,
    is_sha256: bool,
}

impl Ancestry {
    pub fn of(id: &str) -> Self {
        Self {
            ids: HashSet::from_iter(hex::decode(id)),
            is_sha256: id.len() == 64,
        }
    }

    /// A commit counts only after one of its children.
    pub fn learn(&mut self, commit: &[u8]) {
        if !self.ids.contains(&self.id_of(commit)) || self.ids.len() > MOST_COMMITS {
            return;
        }
        // git reads no parent but those that directly follow the tree.
        let lines = commit.split(|&it| it == b'\n').skip(1);
        let parents = lines.map_while(|it| hex::decode(it.strip_prefix(b"parent ")?).ok());
        let length = if self.is_sha256 { 32 } else { 20 };
        self.ids.extend(parents.filter(|it| it.len() == length));
    }

    pub fn has(&self, id: &str) -> bool {
        hex::decode(id).is_ok_and(|it| self.ids.contains(&it))
    }

    fn id_of(&self, commit: &[u8]) -> Vec<u8> {
        let object = [format!("commit {}\0", commit.len()).as_bytes(), commit].concat();
        match self.is_sha256 {
            true => Sha256::digest(object).to_vec(),
            false => Sha1::digest(object).to_vec(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_true_parent_of_a_true_commit_counts() {
        let [parent, other] = ["1", "2"].map(|it| it.repeat(40));
        let commit =
            format!("tree {other}\nparent {parent}\nauthor a\nparent {other}\n\nparent {other}\n");
        let id = hex::encode(Ancestry::of("").id_of(commit.as_bytes()));
        let mut ancestry = Ancestry::of(&id);
        ancestry.learn(commit.replace(&parent, &other).as_bytes());
        assert!(!ancestry.has(&parent));
        ancestry.learn(commit.as_bytes());
        assert!(ancestry.has(&parent) && !ancestry.has(&other));
    }
}
