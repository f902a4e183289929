//! Flattens a graph, and works out what each step waits for.

use std::collections::HashMap;

use crate::engine::{Graph, Item, Step};
use crate::store::summarize;
use crate::supervisor::wire::Precedence;

const MAX_STEPS: usize = 1000;

pub struct Node<'a> {
    pub id: String,
    pub step: &'a Step,
    pub precedence: Precedence,
}

#[derive(Debug, thiserror::Error)]
pub enum OrderError {
    #[error("the list has no steps")]
    Empty,
    #[error("a graph takes at most 1,000 steps. Split it into several calls")]
    TooMany,
    #[error("two steps have the id {0:?}. Give each its own")]
    Repeated(String),
    #[error("step {step:?} comes after {missing:?}, but no step has that id")]
    Unknown { step: String, missing: String },
    #[error("these steps wait for each other in a cycle: {}. Remove one `after`", .0.join(" → "))]
    Cycle(Vec<String>),
}

pub fn flatten(graph: &Graph) -> Result<Vec<Node<'_>>, OrderError> {
    let mut steps: Vec<(&Step, usize)> = Vec::new();
    for item in &graph.items {
        let barrier = if graph.parallel { 0 } else { steps.len() };
        collect(item, barrier, &mut steps);
    }
    match steps.len() {
        0 => return Err(OrderError::Empty),
        1..=MAX_STEPS => {}
        _ => return Err(OrderError::TooMany),
    }

    let mut places: HashMap<&str, usize> = HashMap::new();
    for (place, (step, _)) in steps.iter().enumerate() {
        if let Some(id) = &step.id
            && places.insert(id, place).is_some()
        {
            return Err(OrderError::Repeated(summarize(id)));
        }
    }
    let has_edges = steps.iter().any(|(step, _)| step.after.is_some());
    let mut nodes = Vec::new();
    for (place, &(step, barrier)) in steps.iter().enumerate() {
        let id = step
            .id
            .as_deref()
            .map_or_else(|| number(place, &places), summarize);
        let find = |name: &String| {
            places
                .get(name.as_str())
                .copied()
                .ok_or_else(|| OrderError::Unknown {
                    step: id.clone(),
                    missing: summarize(name),
                })
        };
        let mut after: Vec<usize> = step
            .after
            .iter()
            .flatten()
            .map(find)
            .collect::<Result<_, _>>()?;
        after.sort_unstable();
        after.dedup();
        let is_free = has_edges && (step.id.is_some() || step.after.is_some());
        let barrier = if is_free { 0 } else { barrier };
        let precedence = Precedence { barrier, after };
        nodes.push(Node {
            id,
            step,
            precedence,
        });
    }
    match find_cycle(&nodes) {
        Some(cycle) => Err(OrderError::Cycle(cycle)),
        None => Ok(nodes),
    }
}

fn collect<'a>(item: &'a Item, barrier: usize, steps: &mut Vec<(&'a Step, usize)>) {
    match item {
        Item::Step(step) => steps.push((step, barrier)),
        Item::Parallel(items) => items.iter().for_each(|item| collect(item, barrier, steps)),
    }
}

/// An unnamed step goes by its place in the list, unless another has taken that as its name.
fn number(place: usize, named: &HashMap<&str, usize>) -> String {
    let mut id = (place + 1).to_string();
    while named.contains_key(id.as_str()) {
        id.insert(0, '#');
    }
    id
}

/// Only named steps can be waited for, and they have no barrier, so a cycle is all `after` edges.
fn find_cycle(nodes: &[Node<'_>]) -> Option<Vec<String>> {
    let mut is_clear = vec![false; nodes.len()];
    for start in 0..nodes.len() {
        let mut path = vec![start];
        while let Some(&current) = path.last() {
            let after = &nodes[current].precedence.after;
            let Some(&next) = after.iter().find(|&&earlier| !is_clear[earlier]) else {
                is_clear[current] = true;
                path.pop();
                continue;
            };
            if let Some(first) = path.iter().position(|&place| place == next) {
                let cycle = path[first..].iter().chain([&next]);
                return Some(cycle.map(|&place| nodes[place].id.clone()).collect());
            }
            path.push(next);
        }
    }
    None
}
