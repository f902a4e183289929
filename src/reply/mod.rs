//! A job's facts → words: a view of its output, and a last line if there is more to say.
//!
//! Only this module words a notice or a next step. It does so for one [`FrontDoor`], and so advises
//! nothing that the reader cannot do.

mod advice;
mod briefing;
pub mod console;
pub mod diff;
mod errors;
mod expand;
mod front_door;
mod graph;
pub mod history;
mod listing;
mod notices;
mod outcome;
mod phrases;
mod reach;
mod screen;
mod status_line;
mod streams;
mod unfiltered;
mod viewing;

pub use expand::{Expansion, Selector, expand};
pub use front_door::{Audience, FrontDoor, Notation};
pub use listing::{list, table};
pub use outcome::{Outcome, Show};
