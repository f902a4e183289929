//! The OpenAI-compatible chat API: one streamed completion, tried again where that is safe.

mod transfer;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};
use ureq::http::response::Parts;

use super::completion::{Completion, explanation, one_line};
use super::{AskError, Endpoint, Person};
use crate::config::AskConfig;
use crate::os::{self, Interrupt, Pollable, Ready};
use transfer::Transfer;

const MOST_RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const ERROR_BYTES: usize = 64 * 1024;
/// A token of a few bytes comes wrapped in some hundreds of bytes.
const STREAM_OVERHEAD: usize = 128;

pub(super) struct Client<'a> {
    pub endpoint: &'a Endpoint,
    agent: ureq::Agent,
    limits: &'a AskConfig,
    interrupt: &'a Interrupt,
}

/// An attempt holds what is known of one try, however it ended.
#[derive(Default)]
struct Attempt {
    reply: Completion,
    retry_after: Option<Duration>,
}

impl<'a> Client<'a> {
    pub fn new(endpoint: &'a Endpoint, limits: &'a AskConfig, interrupt: &'a Interrupt) -> Self {
        Self {
            endpoint,
            agent: transfer::agent(endpoint),
            limits,
            interrupt,
        }
    }

    pub fn complete(
        &self,
        messages: &[Value],
        tools: &[Value],
        person: &mut dyn Person,
    ) -> Result<Completion, AskError> {
        let mut body = json!({"model": self.endpoint.model, "stream": true, "messages": messages});
        if !tools.is_empty() {
            body["tools"] = tools.into();
        }
        let (body, mut retries) = (body.to_string(), 0);
        loop {
            let mut attempt = Attempt::default();
            let Err(error) = self.exchange(&body, &mut attempt, person) else {
                return attempt.reply.finish();
            };
            // Text that was shown cannot be taken back.
            if !is_transient(&error) || !attempt.reply.text.is_empty() || retries == MOST_RETRIES {
                return Err(error);
            }
            let wait = (attempt.retry_after).unwrap_or(FIRST_WAIT * 2_u32.pow(retries));
            person.note(&error.to_string());
            if wait > LONGEST_WAIT {
                return Err(AskError::LongWait(wait.as_secs()));
            }
            person.note(&format!("trying again in {:.1} s", wait.as_secs_f64()));
            self.sleep(wait)?;
            retries += 1;
        }
    }

    fn exchange(
        &self,
        body: &str,
        attempt: &mut Attempt,
        person: &mut dyn Person,
    ) -> Result<(), AskError> {
        let (head, transfer) = Transfer::start(self, body)?;
        if head.status.is_redirection() {
            let place = self.endpoint.mask(header(&head, "location"));
            return Err(AskError::Redirected(one_line(&place)));
        }
        if !head.status.is_success() {
            attempt.retry_after = retry_after(header(&head, "retry-after"));
            let body = transfer.text(ERROR_BYTES).unwrap_or_default();
            let message = match body.trim() {
                "" => head.status.canonical_reason().unwrap_or("no reason").into(),
                body => explanation(&self.endpoint.mask(body)),
            };
            let status = head.status.as_u16();
            return Err(AskError::Status { status, message });
        }
        let kind = header(&head, "content-type").to_ascii_lowercase();
        if kind.starts_with("text/event-stream") {
            return self.read_events(&transfer, &mut attempt.reply, person);
        }
        let whole = transfer.text(self.limits.reply_bytes)?;
        self.check_size(whole.len())?;
        self.add(&whole, &mut attempt.reply, person)
    }

    fn read_events(
        &self,
        transfer: &Transfer<'_>,
        reply: &mut Completion,
        person: &mut dyn Person,
    ) -> Result<(), AskError> {
        let limit = self.limits.reply_bytes;
        let mut decoder = SseDecoder::with_limit(NonZeroUsize::MIN.saturating_add(limit));
        let mut received = 0_usize;
        loop {
            let bytes = match transfer.next() {
                Ok(Some(bytes)) => bytes,
                Ok(None) | Err(AskError::Dropped(_) | AskError::Silent(_)) if reply.has_ended() => {
                    return Ok(());
                }
                Ok(None) => return Err(AskError::Dropped("the stream has no end mark".into())),
                Err(error) => return Err(error),
            };
            received = received.saturating_add(bytes.len());
            self.check_size(received / STREAM_OVERHEAD)?;
            let mut rest = bytes.as_slice();
            while let Some(event) = decoder.next(&mut rest) {
                if let SseEvent::Message(event) = event.map_err(|_| AskError::TooLarge(limit))? {
                    match event.data.trim() {
                        "[DONE]" => return Ok(()),
                        "" => {}
                        chunk => self.add(chunk, reply, person)?,
                    }
                }
            }
        }
    }

    fn add(
        &self,
        chunk: &str,
        reply: &mut Completion,
        person: &mut dyn Person,
    ) -> Result<(), AskError> {
        let text = reply.add(chunk, |text| self.endpoint.mask(text))?;
        person.show_text(text).map_err(AskError::Output)?;
        self.check_size(reply.bytes())
    }

    fn check_size(&self, bytes: usize) -> Result<(), AskError> {
        match self.limits.reply_bytes {
            limit if bytes > limit => Err(AskError::TooLarge(limit)),
            _ => Ok(()),
        }
    }

    fn sleep(&self, wait: Duration) -> Result<(), AskError> {
        let deadline = Instant::now() + wait;
        while !self.interrupt.is_raised() {
            if Instant::now() >= deadline {
                return Ok(());
            }
            os::wait_for_any(&[(self.interrupt.as_fd(), Ready::ToRead)], Some(deadline));
        }
        Err(AskError::Interrupted)
    }
}

fn is_transient(error: &AskError) -> bool {
    match error {
        AskError::Status { status, .. } => matches!(status, 408 | 429 | 500 | 502..=504 | 529),
        error => matches!(error, AskError::Dropped(_)),
    }
}

fn header<'a>(head: &'a Parts, name: &str) -> &'a str {
    let value = head.headers.get(name).and_then(|it| it.to_str().ok());
    value.unwrap_or_default().trim()
}

/// Reads a `Retry-After` header, which gives seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
