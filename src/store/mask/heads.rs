//! Finds the places where a secret may start, by its first bytes. All output passes through here.

/// Every secret has at least this many known first bytes.
pub const HEAD: usize = 4;
const HASH_BITS: u32 = 14;

#[derive(Clone)]
pub struct Heads {
    /// This table marks the hash of each head, and so rules out most places at one look.
    hashes: Box<[bool; 1 << HASH_BITS]>,
    sorted: Vec<u32>,
}

impl Heads {
    pub fn of<'a>(starts: impl Iterator<Item = &'a str>) -> Self {
        let heads = starts.filter_map(|start| start.as_bytes().first_chunk::<HEAD>());
        let mut sorted: Vec<u32> = heads.copied().map(u32::from_le_bytes).collect();
        sorted.sort_unstable();
        let mut hashes = Box::new([false; 1 << HASH_BITS]);
        for &head in &sorted {
            hashes[hash(head)] = true;
        }
        Self { hashes, sorted }
    }

    /// Finds the first place from `at` on where a secret may start. The last few bytes always may.
    pub fn next(&self, text: &[u8], at: usize) -> usize {
        let (hashes, mut rest) = (&*self.hashes, &text[at..]);
        // One load and one branch serve four places.
        while let Some(&word) = rest.first_chunk() {
            let word = u64::from_le_bytes(word);
            let head = |place: usize| (word >> (8 * place)) as u32;
            let is_marked = |place| hashes[hash(head(place))];
            if (is_marked(0) | is_marked(1) | is_marked(2) | is_marked(3))
                && (0..4).any(|place| self.has(head(place)))
            {
                break;
            }
            rest = &rest[4..];
        }
        while let Some(&head) = rest.first_chunk()
            && !self.has(u32::from_le_bytes(head))
        {
            rest = &rest[1..];
        }
        text.len() - rest.len()
    }

    fn has(&self, head: u32) -> bool {
        self.hashes[hash(head)] && self.sorted.binary_search(&head).is_ok()
    }
}

#[inline(always)]
fn hash(head: u32) -> usize {
    (head.wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize
}
