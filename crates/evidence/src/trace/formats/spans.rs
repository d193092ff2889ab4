//! The tree that spans, observations and runs all form: which of them make up a conversation, and
//! which repeat another or belong to a subagent.

use std::collections::{HashMap, HashSet};

use hcl_base::error::{Error, Result};

use super::conversations::ById;
use super::steps::{self, Response, Step};
use crate::trace::{Call, Trace, Usage, time};

pub struct Span {
    pub id: String,
    pub parent: String,
    pub trace: String,
    pub conversation: Option<String>,
    /// In nanoseconds.
    pub start: u64,
    pub end: Option<u64>,
    pub kind: Activity,
    /// The names of its events that were not read.
    pub unknown_events: Vec<String>,
}

pub enum Activity {
    Model(Response),
    Tool(Call),
    /// An agent's run, which is a call if another agent started it. With usage, it can stand in
    /// for responses that have no spans.
    Agent(Call, Option<Response>),
    Other,
}

pub fn assemble(spans: Vec<Span>, format: &str) -> Result<Vec<Trace>> {
    let mut tree = SpanTree::new(spans);
    tree.let_agents_stand_in();
    tree.drop_repeated_responses();
    let ids = tree.conversation_ids();
    tree.find_called_agents();
    tree.merge_repeated_runs();
    let callers = tree.callers(&ids);
    for caller in callers.iter().flatten() {
        if let Activity::Tool(call) = &mut tree.spans[*caller].kind {
            call.is_subagent = true;
        }
    }

    let mut starts = HashMap::new();
    let mut conversations = ById::<Conversation>::default();
    for ((span, id), caller) in tree.spans.into_iter().zip(&ids).zip(callers) {
        if let Some(start) = time::read(&span.start.into()) {
            starts.entry(id).or_insert(start);
        }
        if matches!(span.kind, Activity::Model(_) | Activity::Tool(_)) {
            conversations.entry(id.as_deref()).add(span, caller);
        }
    }
    let mut traces: Vec<_> = conversations
        .into_items()
        .filter_map(|(id, conversation)| conversation.finish(id, format))
        .collect();
    for trace in &mut traces {
        trace.started = starts.get(&trace.id).copied();
    }
    if traces.is_empty() {
        let message = format!("it is {format}, but records no call of a model");
        return Err(Error::new(message)
            .hint("export the whole trace, or store it with `hcl trace add --raw`"));
    }
    Ok(traces)
}

#[derive(Default)]
struct Conversation {
    steps: Vec<Step>,
    subagent_turns: usize,
    unknown_events: Vec<String>,
}

impl Conversation {
    fn add(&mut self, span: Span, caller: Option<usize>) {
        self.unknown_events.extend_from_slice(&span.unknown_events);
        match (span.kind, caller) {
            (Activity::Model(_), Some(_)) => self.subagent_turns += 1,
            (Activity::Model(response), None) => self.steps.push(Step::Model(response)),
            (Activity::Tool(call), None) => self.steps.push(Step::Tool(call)),
            _ => {}
        }
    }

    fn finish(self, id: Option<String>, format: &str) -> Option<Trace> {
        if !self.steps.iter().any(|step| matches!(step, Step::Model(_))) {
            return None;
        }
        let mut builder = steps::assemble(self.steps);
        builder.trace.id = id;
        for name in &self.unknown_events {
            builder.trace.note_unknown("span event", name);
        }
        builder.note_subagent_turns(self.subagent_turns);
        Some(builder.finish(format))
    }
}

/// Spans in the order of their starts. They refer to each other by position.
struct SpanTree {
    spans: Vec<Span>,
    parents: Vec<Option<usize>>,
}

impl SpanTree {
    fn new(mut spans: Vec<Span>) -> Self {
        let mut seen = HashSet::new();
        spans.retain(|span| {
            span.id.is_empty() || seen.insert((span.trace.clone(), span.id.clone()))
        });
        spans.sort_by_key(|span| (span.start, !matches!(span.kind, Activity::Model(_))));
        let positions: HashMap<_, _> = (0..)
            .zip(&spans)
            .filter(|(_, span)| !span.id.is_empty())
            .map(|(position, span)| ((&span.trace, &span.id), position))
            .collect();
        let parents = spans
            .iter()
            .map(|span| positions.get(&(&span.trace, &span.parent)).copied())
            .collect();
        Self { spans, parents }
    }

    /// From the parent outwards. A damaged file may have a cycle.
    fn above(&self, position: usize) -> impl Iterator<Item = usize> {
        const DEEPEST: usize = 256;
        std::iter::successors(self.parents[position], |above| self.parents[*above])
            .take_while(move |above| *above != position)
            .take(DEEPEST)
    }

    fn response(&self, position: usize) -> Option<&Response> {
        match &self.spans[position].kind {
            Activity::Model(response) => Some(response),
            _ => None,
        }
    }

    fn responses(&self) -> impl Iterator<Item = (usize, &Response)> {
        (0..self.spans.len()).filter_map(|position| Some((position, self.response(position)?)))
    }

    fn is_tool(&self, position: usize) -> bool {
        matches!(self.spans[position].kind, Activity::Tool(_))
    }

    /// Some instrumentations record an agent's run, and none of its requests.
    fn let_agents_stand_in(&mut self) {
        if self.responses().next().is_some() {
            return;
        }
        for span in &mut self.spans {
            if let Activity::Agent(_, Some(response)) = &mut span.kind {
                span.kind = Activity::Model(std::mem::take(response));
            }
        }
    }

    /// Of spans that record one response inside each other, the innermost with usage is the turn.
    fn drop_repeated_responses(&mut self) {
        let has_usage = |response: &Response| response.usage != Usage::default();
        let mut repeats = HashSet::new();
        for (position, inner) in self.responses() {
            for above in self
                .above(position)
                .take_while(|above| !self.is_tool(*above))
            {
                match self.response(above) {
                    Some(outer) if has_usage(outer) && !has_usage(inner) => {
                        repeats.insert(position)
                    }
                    Some(_) => repeats.insert(above),
                    None => false,
                };
            }
        }
        repeats.extend(self.twins(&repeats));
        for position in repeats {
            self.spans[position].kind = Activity::Other;
        }
    }

    /// Responses that a second instrumentation recorded beside the first.
    fn twins(&self, repeats: &HashSet<usize>) -> Vec<usize> {
        let mut ends = HashMap::new();
        let mut twins = Vec::new();
        for (position, response) in self.responses() {
            let span = &self.spans[position];
            if let Some(id) = &response.id
                && !repeats.contains(&position)
                && let Some(Some(end)) = ends.insert((&span.trace, id), span.end)
                && span.start < end
            {
                twins.push(position);
            }
        }
        twins
    }

    /// For each span, the conversation that the outermost span around it names; else one that its
    /// trace names; else the trace that it goes on from; else its own trace.
    fn conversation_ids(&self) -> Vec<Option<String>> {
        let mut of_trace = HashMap::new();
        for span in &self.spans {
            if let Some(id) = &span.conversation {
                of_trace.entry(&span.trace).or_insert(id);
            }
        }
        self.link_traces(&mut of_trace);
        let ids = self.spans.iter().enumerate().map(|(position, span)| {
            let named = std::iter::once(position)
                .chain(self.above(position))
                .filter_map(|around| self.spans[around].conversation.as_ref())
                .last();
            let id = named.or(of_trace.get(&span.trace).copied());
            id.filter(|id| !id.is_empty()).cloned()
        });
        ids.collect()
    }

    /// Without a span around the run, each request is a trace of its own. One that repeats an
    /// earlier opening, and responses after it, goes on from there.
    fn link_traces<'a>(&'a self, of_trace: &mut HashMap<&'a String, &'a String>) {
        let mut by_opening = HashMap::new();
        for (position, response) in self.responses() {
            let trace = &self.spans[position].trace;
            if of_trace.contains_key(trace) {
                continue;
            }
            let opening = response.opening();
            if !opening.has_history {
                by_opening.remove(&opening.digest);
            }
            of_trace.insert(trace, *by_opening.entry(opening.digest).or_insert(trace));
        }
    }

    /// An agent inside another that has already asked its own model is that one's subagent.
    fn find_called_agents(&mut self) {
        let is_run = |position: &usize| {
            matches!(
                self.spans[*position].kind,
                Activity::Agent(..) | Activity::Tool(_)
            )
        };
        let mut has_asked = HashSet::new();
        let mut called = Vec::new();
        for (position, span) in self.spans.iter().enumerate() {
            let Some(owner) = self.above(position).find(is_run) else {
                continue;
            };
            match span.kind {
                Activity::Model(_) if !self.is_tool(owner) => {
                    has_asked.insert(owner);
                }
                Activity::Agent(..) if has_asked.contains(&owner) => called.push(position),
                _ => {}
            }
        }
        for position in called {
            let kind = &mut self.spans[position].kind;
            if let Activity::Agent(call, _) = kind {
                *kind = Activity::Tool(Call {
                    is_subagent: true,
                    ..std::mem::take(call)
                });
            }
        }
    }

    /// A tool's span inside another for the same call, as from a client and its server.
    fn merge_repeated_runs(&mut self) {
        for position in (0..self.spans.len()).rev() {
            let Some(above) = self.above(position).find(|above| self.is_tool(*above)) else {
                continue;
            };
            let Ok([outer, inner]) = self.spans.get_disjoint_mut([above, position]) else {
                continue;
            };
            if let (Activity::Tool(kept), Activity::Tool(repeat)) =
                (&mut outer.kind, &mut inner.kind)
                && (steps::has_same_id(kept, repeat) || steps::has_same_tool(kept, repeat))
            {
                steps::merge(kept, std::mem::take(repeat));
                inner.kind = Activity::Other;
            }
        }
    }

    /// For each span of a subagent, the call that ran it. A subagent is a tool that asks a model,
    /// in a conversation that also has responses outside any tool.
    fn callers(&self, ids: &[Option<String>]) -> Vec<Option<usize>> {
        let outermost_tool = |position| self.above(position).filter(|at| self.is_tool(*at)).last();
        let mut asking_tools = HashSet::new();
        let mut with_own_turns = HashSet::new();
        for (position, _) in self.responses() {
            match outermost_tool(position) {
                Some(tool) => asking_tools.insert(tool),
                None => with_own_turns.insert(&ids[position]),
            };
        }
        let callers = ids.iter().enumerate().map(|(position, id)| {
            outermost_tool(position)
                .filter(|tool| asking_tools.contains(tool) && with_own_turns.contains(id))
        });
        callers.collect()
    }
}
