//! The bytes of all versions, each stored once and found by its hash.
//!
//! Contents are appended to packs, since a file for each would take seconds to create. `N.pack` holds
//! the bytes, and `N.index` a record for each: its SHA-256, then its offset and length as
//! little-endian 64-bit numbers.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

use crate::os;

const PACK_BYTES: u64 = 16 << 20;
/// A content up to this size is hashed before it is written. A larger one gets a pack of its own.
const SMALL_BYTES: usize = 1 << 20;
const RECORD_BYTES: usize = 48;
/// History leaves this much of a disk free, or a twentieth of a small one.
const RESERVE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hash([u8; 32]);

#[derive(Clone, Copy)]
struct Place {
    pack: u32,
    offset: u64,
    bytes: u64,
}

pub struct Contents {
    directory: PathBuf,
    places: HashMap<Hash, Place>,
    /// This has each pack's size.
    packs: BTreeMap<u32, u64>,
    /// More can be appended to the last pack.
    is_last_whole: bool,
    writer: Option<PackWriter>,
    buffer: Vec<u8>,
    /// This counts the bytes that were added since the packs were opened.
    pub added: u64,
    /// The disk is known to have room until that count gets here.
    room_until: u64,
}

struct PackWriter {
    pack: u32,
    data: BufWriter<File>,
    index: File,
    /// A record follows its bytes to the disk.
    records: Vec<u8>,
}

impl Contents {
    /// Reads the indexes in a workspace's store, and creates nothing.
    pub fn open(store: &Path) -> Self {
        let mut contents = Self {
            directory: store.join("packs"),
            places: HashMap::new(),
            packs: BTreeMap::new(),
            is_last_whole: false,
            writer: None,
            buffer: Vec::new(),
            added: 0,
            room_until: 0,
        };
        for entry in fs::read_dir(&contents.directory)
            .into_iter()
            .flatten()
            .flatten()
        {
            let number = entry
                .file_name()
                .to_str()
                .and_then(|it| it.strip_suffix(".pack")?.parse::<u32>().ok());
            contents
                .packs
                .extend(number.zip(entry.metadata().ok().map(|it| it.len())));
        }
        for (&pack, &size) in &contents.packs {
            let index = fs::read(contents.path(pack, "index")).unwrap_or_default();
            let (records, torn) = index.as_chunks::<RECORD_BYTES>();
            contents.is_last_whole = torn.is_empty();
            for record in records {
                let number =
                    |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| record[at + byte]));
                let (offset, bytes) = (number(32), number(40));
                // A power cut can leave a record whose bytes never reached the disk.
                if offset.saturating_add(bytes) <= size {
                    contents.places.insert(
                        Hash(std::array::from_fn(|at| record[at])),
                        Place {
                            pack,
                            offset,
                            bytes,
                        },
                    );
                } else {
                    contents.is_last_whole = false;
                }
            }
        }
        contents
    }

    pub fn size_of(&self, hash: &Hash) -> Option<u64> {
        self.places.get(hash).map(|place| place.bytes)
    }

    /// Stores what `source` gives, which is about `expected` bytes, unless it is stored already.
    pub fn add(&mut self, source: &mut dyn Read, expected: u64) -> io::Result<Hash> {
        if expected > SMALL_BYTES as u64 {
            return self.append(source, expected, None);
        }
        let mut bytes = std::mem::take(&mut self.buffer);
        bytes.clear();
        bytes.reserve(expected as usize + 1);
        source.read_to_end(&mut bytes)?;
        let hash = Hash(Sha256::digest(&bytes).into());
        if !self.places.contains_key(&hash) {
            self.append(&mut &*bytes, expected, Some(hash))?;
        }
        self.buffer = bytes;
        Ok(hash)
    }

    fn append(
        &mut self,
        source: &mut dyn Read,
        expected: u64,
        known: Option<Hash>,
    ) -> io::Result<Hash> {
        if self.added + expected >= self.room_until {
            self.room_until = self.added + expected + SMALL_BYTES as u64;
            if !has_room(self.directory.parent().unwrap_or(&self.directory), expected) {
                return Err(io::ErrorKind::StorageFull.into());
            }
        }
        let is_alone = expected > SMALL_BYTES as u64;
        let mut writer = self.take_writer(is_alone)?;
        let (hash, bytes) = match known {
            Some(hash) => (hash, io::copy(source, &mut writer.data)?),
            None => copy_hashing(source, &mut writer.data)?,
        };
        let pack = writer.pack;
        if known.is_none() && self.places.contains_key(&hash) {
            drop(writer);
            return self.delete(pack).map(|()| hash);
        }
        let size = self.packs.entry(pack).or_default();
        writer
            .records
            .extend([&hash.0[..], &size.to_le_bytes(), &bytes.to_le_bytes()].concat());
        self.places.insert(
            hash,
            Place {
                pack,
                offset: *size,
                bytes,
            },
        );
        *size += bytes;
        self.added += bytes + RECORD_BYTES as u64;
        self.is_last_whole = !is_alone;
        self.writer = Some(writer);
        Ok(hash)
    }

    fn take_writer(&mut self, is_alone: bool) -> io::Result<PackWriter> {
        let (last, size) = self
            .packs
            .last_key_value()
            .map_or((0, 0), |(&pack, &size)| (pack, size));
        let goes_on = self.is_last_whole && size < PACK_BYTES && !is_alone;
        if let Some(writer) = self.writer.take_if(|_| goes_on) {
            return Ok(writer);
        }
        self.close_pack()?;
        let pack = if goes_on { last } else { last + 1 };
        let open = |ending| {
            os::private_file()
                .append(true)
                .open(self.path(pack, ending))
        };
        let data = BufWriter::with_capacity(256 << 10, open("pack")?);
        Ok(PackWriter {
            pack,
            data,
            index: open("index")?,
            records: Vec::new(),
        })
    }

    fn close_pack(&mut self) -> io::Result<()> {
        self.flush()?;
        (self.writer, self.is_last_whole) = (None, false);
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if let Some(writer) = &mut self.writer {
            writer.data.flush()?;
            writer
                .index
                .write_all(&std::mem::take(&mut writer.records))?;
        }
        Ok(())
    }

    fn reader(&self, hash: &Hash) -> io::Result<impl Read + use<>> {
        let place = self.places.get(hash).ok_or(io::ErrorKind::NotFound)?;
        let mut pack = File::open(self.path(place.pack, "pack"))?;
        pack.seek(SeekFrom::Start(place.offset))?;
        Ok(pack.take(place.bytes))
    }

    /// Writes a content to `out`, and fails afterwards if it was damaged.
    pub fn copy_to(&self, hash: &Hash, out: &mut dyn Write) -> io::Result<()> {
        match copy_hashing(&mut self.reader(hash)?, out)?.0 == *hash {
            true => Ok(()),
            false => Err(io::Error::other("its stored copy is damaged")),
        }
    }

    /// Reads at most the first `most` bytes of a content.
    pub fn read(&self, hash: &Hash, most: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader(hash)
            .ok()?
            .take(most)
            .read_to_end(&mut bytes)
            .ok()?;
        Some(bytes)
    }

    /// Frees the room of unwanted contents, in each pack where they take more than `1 / share`.
    pub fn retain(&mut self, is_wanted: impl Fn(&Hash) -> bool, share: u64) -> io::Result<()> {
        self.close_pack()?;
        let mut wanted: HashMap<u32, Vec<(Hash, u64)>> = HashMap::new();
        for (hash, place) in self.places.iter().filter(|(hash, _)| is_wanted(hash)) {
            wanted
                .entry(place.pack)
                .or_default()
                .push((*hash, place.bytes));
        }
        for (pack, size) in self.packs.clone() {
            let kept = wanted.remove(&pack).unwrap_or_default();
            let waste = size.saturating_sub(kept.iter().map(|it| it.1).sum());
            if kept.is_empty() || waste > size / share {
                self.close_pack()?;
                for (hash, bytes) in kept {
                    self.append(&mut self.reader(&hash)?, bytes, Some(hash))?;
                }
                self.flush()?;
                self.places.retain(|_, place| place.pack != pack);
                self.delete(pack)?;
            }
        }
        Ok(())
    }

    fn delete(&mut self, pack: u32) -> io::Result<()> {
        self.packs.remove(&pack);
        self.close_pack()?;
        let _ = fs::remove_file(self.path(pack, "index"));
        fs::remove_file(self.path(pack, "pack"))
    }

    fn path(&self, pack: u32, ending: &str) -> PathBuf {
        self.directory.join(format!("{pack}.{ending}"))
    }
}

/// Tells whether the disk would still have its reserve after `bytes` more.
pub fn has_room(directory: &Path, bytes: u64) -> bool {
    os::disk_room(directory).is_none_or(|(free, size)| free >= bytes + RESERVE_BYTES.min(size / 20))
}

pub fn copy_hashing(source: &mut dyn Read, out: &mut dyn Write) -> io::Result<(Hash, u64)> {
    struct Both<'a>(Sha256, &'a mut dyn Write);
    impl Write for Both<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            self.1.write_all(bytes).map(|()| bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut both = Both(Sha256::new(), out);
    let bytes = io::copy(
        &mut io::BufReader::with_capacity(128 << 10, source),
        &mut both,
    )?;
    Ok((Hash(both.0.finalize().into()), bytes))
}

impl Hash {
    /// Gives a short hash of several parts.
    pub fn short<'a>(parts: impl Iterator<Item = &'a [u8]>) -> u64 {
        let digest = parts.fold(Sha256::new(), Sha256::chain_update).finalize();
        u64::from_le_bytes(std::array::from_fn(|at| digest[at]))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&hex::encode(self.0))
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let bytes = hex::FromHex::from_hex(String::deserialize(input)?);
        bytes.map(Self).map_err(serde::de::Error::custom)
    }
}
