//! All that a supervisor stores about its job. A failure to store never stops the job.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::rc::Rc;

use crate::os::{self, Listener};
use crate::store::archive::Writer;
use crate::store::mask::{Masker, Secrets, is_credential};
use crate::store::{ERRORS, Notice, OUTPUT, Record, Status, UNFILTERED, step_archive};
use crate::supervisor::process::{MOST_KEPT_BYTES, STREAMS, UNFILTERED_STREAM};
use crate::supervisor::wire::Plan;

const DIRECT_BYTES: usize = 4096;

pub struct Journal<'a> {
    plan: &'a Plan,
    record: Option<Record>,
    pub listener: Option<Listener>,
    /// For a graph, this holds every step's output as it came, under headings.
    output: Joint,
    /// This holds what closing filters read, likewise.
    unfiltered: Joint,
    errors: Option<Writer>,
    steps: Vec<Writer>,
    /// The maskers are kept by step and stream.
    maskers: BTreeMap<(usize, usize), Masker>,
    /// Once a person has typed a secret, these take the place of the plan's.
    secrets: Option<Rc<Secrets>>,
    /// A person typed these unseen, into each step.
    typed: BTreeMap<usize, Vec<String>>,
    has_masked: bool,
    pub bytes: u64,
}

/// An archive that all steps write to.
struct Joint {
    archive: Writer,
    /// The step that wrote last.
    heading: Option<usize>,
    is_mid_line: bool,
}

impl Joint {
    fn new(archive: Writer) -> Self {
        Self {
            archive,
            heading: None,
            is_mid_line: false,
        }
    }

    fn append(&mut self, plan: &Plan, step: usize, bytes: &[u8]) {
        if plan.is_graph && self.heading.replace(step) != Some(step) {
            let line_end = if self.is_mid_line { "\n" } else { "" };
            let heading = format!("{line_end}--- {} ---\n", plan.steps[step].id);
            self.archive.append(heading.as_bytes());
        }
        self.archive.append(bytes);
        self.is_mid_line = !bytes.ends_with(b"\n");
    }
}

impl<'a> Journal<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let writer = |name: &str, cap| {
            Writer::new(plan.store.job_dir(&plan.id), name, cap).taking_room_from(&plan.store)
        };
        let shares = 1 + u64::from(plan.is_graph) + u64::from(plan.splits_streams);
        let share = plan.quota.job_bytes / shares;
        let step_count = if plan.is_graph { plan.steps.len() } else { 0 };
        let step = |index| writer(&step_archive(index), share / step_count as u64);
        Self {
            plan,
            record: None,
            listener: None,
            output: Joint::new(writer(OUTPUT, share)),
            unfiltered: Joint::new(writer(UNFILTERED, share.min(MOST_KEPT_BYTES))),
            errors: plan.splits_streams.then(|| writer(ERRORS, share)),
            steps: (0..step_count).map(step).collect(),
            maskers: BTreeMap::new(),
            secrets: None,
            typed: BTreeMap::new(),
            has_masked: false,
            bytes: 0,
        }
    }

    /// Stores the job, at the cost of old ones if the disk is full.
    pub fn open(&mut self, status: &Status) -> io::Result<()> {
        loop {
            match self.create_files(status) {
                Err(error) if os::is_disk_full(&error) && self.plan.store.make_room() => {}
                result => return result,
            }
        }
    }

    /// Stores the job again if it never was, or if someone has deleted it. Its output stays lost.
    pub fn restore(&mut self, status: &Status) {
        let Plan { store, id, .. } = self.plan;
        if !(self.is_stored() && store.socket(id).exists()) {
            self.sign_off();
            self.record = None;
            let _ = self.open(status);
        }
    }

    pub fn is_stored(&self) -> bool {
        self.record.as_ref().is_some_and(Record::is_whole)
            && Record::exists(&self.plan.store.job_dir(&self.plan.id))
    }

    /// The socket comes before the record, so a record without a socket means a dead supervisor.
    fn create_files(&mut self, status: &Status) -> io::Result<()> {
        let Plan { store, id, .. } = self.plan;
        store.create_job_dir(id)?;
        if self.listener.is_none() {
            self.listener = match os::listen(&store.socket(id)) {
                // Under a sandbox that forbids sockets, the job can still be read once it has ended.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
                listener => Some(listener?),
            };
        }
        self.output.archive.prepare();
        self.create_record(status)
    }

    fn create_record(&mut self, status: &Status) -> io::Result<()> {
        let Plan { store, id, .. } = self.plan;
        self.record = Some(Record::create(&store.job_dir(id), status)?);
        store.announce(&self.plan.workspace, id)
    }

    pub fn append(&mut self, step: usize, stream: usize, bytes: &[u8]) {
        let with_typed = self.secrets.clone();
        let secrets = with_typed.as_deref().unwrap_or(&self.plan.secrets);
        if stream != UNFILTERED_STREAM {
            self.bytes += bytes.len() as u64;
        }
        self.through_masker(step, stream, |masker, emit| {
            masker.feed(secrets, bytes, emit)
        });
    }

    /// Masks what a person has typed unseen into a step, in all output from now on.
    pub fn mask_typed(&mut self, step: usize, typed: Vec<String>) {
        if self.typed.get(&step).map_or(&[][..], Vec::as_slice) != typed {
            self.typed.insert(step, typed);
            let all = self.typed.values().flatten().cloned();
            self.secrets = Some(Rc::new(self.plan.secrets.with_typed(all)));
        }
    }

    pub fn holds_typed_secret(&self, text: &str) -> bool {
        self.typed.values().flatten().any(|it| text.contains(it))
    }

    /// Stores the held-back ends that can do no harm, since a caller may be waiting for them.
    pub fn release(&mut self) {
        for (step, stream) in self.maskers.keys().copied().collect::<Vec<_>>() {
            self.through_masker(step, stream, |masker, emit| masker.release(emit));
        }
    }

    /// Stores all that was held back of a step's output.
    pub fn flush(&mut self, step: usize) {
        let with_typed = self.secrets.clone();
        let secrets = with_typed.as_deref().unwrap_or(&self.plan.secrets);
        for stream in 0..STREAMS {
            self.through_masker(step, stream, |masker, emit| masker.finish(secrets, emit));
            self.maskers.remove(&(step, stream));
        }
    }

    fn through_masker(
        &mut self,
        step: usize,
        stream: usize,
        act: impl FnOnce(&mut Masker, &mut dyn FnMut(&[u8])),
    ) {
        let mut masker = self.maskers.remove(&(step, stream)).unwrap_or_default();
        // Output that is full of secrets must not cost a write for each.
        let mut batch = Vec::new();
        act(&mut masker, &mut |bytes| {
            if batch.is_empty() && bytes.len() >= DIRECT_BYTES {
                self.store(step, stream, bytes);
            } else {
                batch.extend_from_slice(bytes);
            }
        });
        self.store(step, stream, &batch);
        self.has_masked |= masker.has_masked;
        self.maskers.insert((step, stream), masker);
    }

    fn store(&mut self, step: usize, stream: usize, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        } else if stream == UNFILTERED_STREAM {
            return self.unfiltered.append(self.plan, step, bytes);
        } else if let Some(errors) = self.errors.as_mut().filter(|_| stream == 1) {
            return errors.append(bytes);
        }
        if let Some(archive) = self.steps.get_mut(step) {
            archive.append(bytes);
        }
        self.output.append(self.plan, step, bytes);
    }

    /// Brings the sizes in `status` up to date.
    pub fn measure(&self, status: &mut Status) {
        if self.has_masked {
            status.note(Notice::SecretsMasked);
        }
        status.whole.output = self.output.archive.extent();
        status.unfiltered = Some(self.unfiltered.archive.extent()).filter(|it| it.bytes > 0);
        status.errors = self.errors.as_ref().map(Writer::extent);
        for (step, archive) in status.steps.iter_mut().zip(&self.steps) {
            step.output = archive.extent();
        }
    }

    pub fn close_step(&mut self, step: usize) {
        self.flush(step);
        self.steps.get_mut(step).map(Writer::close);
    }

    pub fn save_step(&mut self, status: &Status, index: usize) {
        if let (Some(record), Some(step)) = (&mut self.record, status.steps.get(index)) {
            let _ = record.save_step(index, step);
        }
    }

    pub fn save_pipes(&mut self, pipes: Vec<os::PipeId>) {
        if let Some(record) = self.record.as_mut().filter(|_| !pipes.is_empty()) {
            let _ = record.save_pipes(pipes);
        }
    }

    pub fn save(&mut self, status: &Status, is_durable: bool) {
        // A disk that was full at the start may have room by now.
        if self.record.is_none() && self.listener.is_some() {
            let first = Status {
                supervisor: status.supervisor,
                ..self.plan.first_status()
            };
            let _ = self.create_record(&first);
        }
        // A caller who waits gets a credential that the command exported. The disk does not.
        let mut status = Cow::Borrowed(status);
        if status.last_variables.is_some() {
            let is_plain = |value: &String| self.plan.secrets.mask(value) == *value;
            for variables in status.to_mut().last_variables.iter_mut() {
                variables.retain(|name, it| !is_credential(name) && it.iter().all(is_plain));
            }
        }
        if let Some(record) = &mut self.record
            && record.save(&status).is_ok()
            && is_durable
        {
            let _ = record.sync();
        }
    }

    pub fn is_sweep_due(&self) -> bool {
        let archives = self
            .steps
            .iter()
            .chain(&self.errors)
            .chain([&self.output.archive, &self.unfiltered.archive]);
        let bytes = archives.map(Writer::disk_bytes).sum();
        self.plan.store.is_sweep_due(&self.plan.quota, bytes)
    }

    /// From here on the record answers for the job.
    pub fn sign_off(&mut self) {
        if self.listener.take().is_some() {
            let _ = fs::remove_file(self.plan.store.socket(&self.plan.id));
        }
    }
}
