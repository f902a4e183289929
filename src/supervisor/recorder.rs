//! The observer that has history record what a job changes.

use std::time::Duration;

use super::wire::{Plan, Recording};
use super::{JobEvent, Observer};
use crate::history::{Ending, Link, Query, Response};
use crate::os::Descriptor;
use crate::store::{ChangeCounts, Loss, Notice, Obstacle, Status, StopCause};

#[derive(Default)]
pub struct Recorder {
    /// This is absent for a job that is not recorded.
    link: Option<Link>,
    was_in_background: bool,
}

impl Observer for Recorder {
    fn on_start(&mut self, plan: &Plan, status: &mut Status) {
        let obstacle = match &plan.recording {
            Recording::Off | Recording::Needless => return,
            Recording::Hindered(obstacle) => Some(obstacle.clone()),
            Recording::On { scope, .. } => scope.obstacle().or_else(|| {
                self.link = Some(Link::new(scope));
                None
            }),
        };
        status
            .notices
            .extend(obstacle.map(|obstacle| Notice::NotUndoable { obstacle }));
        let command = status.whole.command.clone();
        self.ask(
            Query::Begin {
                id: plan.id.clone(),
                command,
            },
            status,
        );
        if self.is_busy() {
            status.note(Notice::AwaitsHistory);
        }
    }

    fn on_event(
        &mut self,
        plan: &Plan,
        event: JobEvent<'_>,
        status: &mut Status,
    ) -> Option<StopCause> {
        match event {
            JobEvent::Backgrounded => self.was_in_background = true,
            JobEvent::LeftRunning => {
                self.end(plan, true, status);
                self.was_in_background = true;
            }
            _ => {}
        }
        None
    }

    fn on_end(&mut self, plan: &Plan, status: &mut Status) {
        // A job that was stopped while it waited for history never ran.
        self.link.take_if(|link| link.is_waiting());
        status.notices.retain(|it| *it != Notice::AwaitsHistory);
        self.end(plan, false, status);
    }

    fn is_busy(&self) -> bool {
        self.link.as_ref().is_some_and(Link::is_waiting)
    }

    fn awaited(&self) -> Option<Descriptor<'_>> {
        self.link
            .as_ref()
            .filter(|link| link.is_waiting())?
            .descriptor()
    }

    fn on_wake(&mut self, _: &Plan, status: &mut Status) {
        self.receive(Duration::ZERO, status);
    }
}

impl Recorder {
    fn end(&mut self, plan: &Plan, goes_on: bool, status: &mut Status) {
        match &plan.recording {
            Recording::Needless => status.changes = Some(ChangeCounts::default()),
            Recording::On { named, .. } => {
                let (id, named, was_in_background) =
                    (plan.id.clone(), named.clone(), self.was_in_background);
                self.ask(
                    Query::End(Ending {
                        id,
                        goes_on,
                        was_in_background,
                        named,
                    }),
                    status,
                );
            }
            Recording::Off | Recording::Hindered(_) => {}
        }
    }

    fn ask(&mut self, query: Query, status: &mut Status) {
        if let Some(link) = &mut self.link {
            link.ask(query);
            self.receive(Link::USUAL_WAIT, status);
        }
    }

    fn receive(&mut self, limit: Duration, status: &mut Status) {
        let Some(response) = self.link.as_mut().and_then(|link| link.response(limit)) else {
            return;
        };
        status
            .notices
            .retain(|it| !matches!(it, Notice::AwaitsHistory | Notice::WorkLost { .. }));
        match response {
            Ok(Response::Begun { is_crowded: true }) => status.note(Notice::NotUndoable {
                obstacle: Obstacle::Crowded,
            }),
            Ok(Response::Ended {
                counts,
                loss,
                pushed_out,
            }) => {
                status.changes = Some(counts);
                status
                    .notices
                    .extend((loss != Loss::default()).then_some(Notice::WorkLost { loss }));
                status.notices.extend(
                    (pushed_out > 0).then_some(Notice::HistoryPushedOut { jobs: pushed_out }),
                );
            }
            Ok(_) => {}
            Err(obstacle) => {
                status.note(Notice::NotUndoable { obstacle });
                self.link = None;
            }
        }
    }
}
