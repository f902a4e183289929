//! Opening a job's gateway, and letting its stand-ins in.

use super::Run;
use crate::gateway::{Briefing, Gateway, logins};
use crate::os::Network;
use crate::sandbox::Grant;
use crate::store::debug;
use crate::supervisor::process::tree;

impl Run<'_> {
    fn grants(&self) -> impl Iterator<Item = &Grant> {
        self.plan
            .steps
            .iter()
            .flat_map(|it| &it.permit.needs().grants)
    }

    pub(super) fn lists_hosts(&self) -> bool {
        let layout = self.plan.sandbox.as_ref();
        layout.is_some_and(|it| it.base.network == Network::Listed)
            || self.grants().any(|it| matches!(it, Grant::Host(_)))
    }

    /// Without a gateway, what needs one fails.
    pub(super) fn open_gateway(&self) -> Option<Gateway> {
        let (plan, layout) = (self.plan, self.plan.sandbox.as_ref()?);
        let grants = self.grants().filter(|it| it.is_of_gateway()).cloned();
        let approver = self
            .observers
            .iter()
            .find_map(|it| it.approver(plan, &self.status))?;
        Gateway::new(&plan.gateway, layout, grants, approver)
            .inspect_err(|error| debug!("supervisor: {} has no gateway: {error}", plan.id))
            .ok()
    }

    /// Any job can reach the socket, so only a process of this one gets a porter.
    pub(super) fn admit_stand_in(&mut self) {
        let Some(Ok((stream, peer))) = self.supervisor.door.as_ref().map(logins::Door::accept)
        else {
            return;
        };
        // Under a list of hosts on an old kernel, we connect the job's sockets for it.
        if peer as u32 != std::process::id() && tree::descendants().iter().all(|it| it.id != peer) {
            return;
        }
        self.gateway = self.gateway.take().or_else(|| self.open_gateway());
        let (Some(gateway), Some(layout)) = (&self.gateway, &self.plan.sandbox) else {
            return;
        };
        let briefing = Briefing {
            person: self.supervisor.person.clone(),
            layout: (**layout).clone(),
            settings: self.plan.gateway.clone(),
            grants: self.grants().cloned().collect(),
            forced: (self.plan.steps.iter())
                .flat_map(|it| it.permit.needs().forced.clone())
                .collect(),
            scripts: self
                .supervisor
                .door
                .as_ref()
                .map(logins::Door::scripts)
                .unwrap_or_default(),
        };
        if let Err(error) = logins::admit(stream, briefing, &gateway.desk) {
            gateway
                .desk
                .withhold("a login", format!("its helper could not start: {error}"));
        }
    }
}
