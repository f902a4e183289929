//! Which names each address stands for, as far as this job has been told.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::addresses::is_local;
use crate::sandbox::Place;

/// Past this number the oldest answer is forgotten, and its address is then a bare one.
const MOST_ANSWERS: usize = 8192;
/// Stand-in addresses lie in ranges that no network routes: 240.0.0.0/5 and 100::/64.
const STAND_INS_FOUR: u32 = 240 << 24;
const STAND_INS_SIX: u128 = 0x100 << 112;
const STAND_IN_BITS: u32 = 27;

#[derive(Default)]
pub struct Names {
    answers: Mutex<Answers>,
    hasher: RandomState,
    hosts_file: OnceLock<Vec<(IpAddr, Place)>>,
}

#[derive(Default)]
struct Answers {
    /// The latest name comes last.
    real: HashMap<IpAddr, Vec<Place>>,
    stand_ins: HashMap<IpAddr, Place>,
    oldest_first: VecDeque<(IpAddr, Place)>,
}

impl Names {
    pub fn note(&self, name: &Place, address: IpAddr) {
        let (mut answers, address) = (self.answers(), address.to_canonical());
        let names = answers.real.entry(address).or_default();
        let is_known = names.extract_if(.., |it| it == name).count() > 0;
        names.push(name.clone());
        if !is_known {
            answers.age(address, name);
        }
    }

    /// Gives an address that stands for a name which nobody has resolved, so that no query leaves.
    pub fn stand_in(&self, name: &Place, is_six: bool) -> IpAddr {
        let mut answers = self.answers();
        let mut number = self.hasher.hash_one(name.to_string()) as u32;
        loop {
            number = number.wrapping_add(1) & ((1 << STAND_IN_BITS) - 1);
            let address = match is_six {
                true => Ipv6Addr::from_bits(STAND_INS_SIX | u128::from(number)).into(),
                false => Ipv4Addr::from_bits(STAND_INS_FOUR | number).into(),
            };
            match answers.stand_ins.get(&address) {
                Some(other) if other != name => continue,
                Some(_) => {}
                None => {
                    answers.stand_ins.insert(address, name.clone());
                    answers.age(address, name);
                }
            }
            return address;
        }
    }

    pub fn behind_stand_in(&self, address: IpAddr) -> Option<Place> {
        self.answers().stand_ins.get(&address).cloned()
    }

    /// Lists the names that we resolved to an address, the latest first.
    pub fn resolved_to(&self, address: IpAddr) -> Vec<Place> {
        let answers = self.answers();
        answers
            .real
            .get(&address)
            .into_iter()
            .flatten()
            .rev()
            .cloned()
            .collect()
    }

    /// Lists an address's names in `/etc/hosts`, which a job reads without asking us.
    pub fn in_hosts_file(&self, address: IpAddr) -> impl Iterator<Item = Place> {
        let entries = self.hosts_file.get_or_init(read_hosts_file).iter();
        entries
            .filter(move |it| it.0 == address)
            .map(|it| it.1.clone())
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Answers {
    fn age(&mut self, address: IpAddr, name: &Place) {
        self.oldest_first.push_back((address, name.clone()));
        if self.oldest_first.len() > MOST_ANSWERS
            && let Some((address, name)) = self.oldest_first.pop_front()
        {
            self.stand_ins.remove(&address);
            let mut others = self.real.remove(&address).unwrap_or_default();
            others.retain(|it| *it != name);
            self.real
                .extend((!others.is_empty()).then_some((address, others)));
        }
    }
}

/// Leaves out the loopback's names, of which a list that blocks advertisers has thousands.
fn read_hosts_file() -> Vec<(IpAddr, Place)> {
    let text = std::fs::read("/etc/hosts").unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let entries = text.lines().filter_map(|line| {
        let mut words = line.split('#').next()?.split_whitespace();
        let address = words.next()?.parse().ok().filter(|&it| !is_local(it))?;
        Some(words.filter_map(move |name| Some((address, Place::exact(name)?))))
    });
    entries.flatten().collect()
}
