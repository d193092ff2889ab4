//! Words for an entry, made only of what a trace records. They never name a cause.

use super::{Call, Loop, Speaker, Trace, Turns, Usage, stored};
use crate::markdown::code;
use crate::text::{count, shorten, some_of};

impl Trace {
    /// The turns to cite when the user names none: the longest loop, or else all.
    pub fn notable(&self) -> Option<Turns> {
        let span = self.span()?;
        let held = self
            .summary
            .loops
            .iter()
            .filter(|found| span.contains(found.from) && span.contains(found.to));
        Some(
            held.rev()
                .max_by_key(|found| found.to - found.from)
                .map_or(span, Loop::turns),
        )
    }

    fn loop_in(&self, turns: Turns) -> Option<&Loop> {
        self.summary
            .loops
            .iter()
            .find(|found| found.from.max(turns.from) < found.to.min(turns.to))
    }

    /// What to add to the signal, after the trace's name and turns.
    pub fn finding(&self, turns: Turns) -> String {
        let looped = self
            .loop_in(turns)
            .map(|found| format!(": a loop of {} calls{}", code(&found.tool), found.remark()));
        looped.unwrap_or_default()
    }

    pub fn behavior(&self, turns: Turns) -> String {
        let cited: Vec<_> = self
            .turns
            .iter()
            .filter(|turn| turns.contains(turn.number))
            .collect();
        let calls: Vec<_> = cited.iter().flat_map(|turn| &turn.calls).collect();
        let mut tools: Vec<(&str, usize)> = Vec::new();
        for call in &calls {
            match tools.iter_mut().find(|(tool, _)| *tool == call.tool) {
                Some((_, times)) => *times += 1,
                None => tools.push((&call.tool, 1)),
            }
        }
        let called = some_of(
            tools.iter().map(|(tool, times)| {
                format!(
                    "{} {}",
                    code(tool),
                    if *times == 1 {
                        "once".to_owned()
                    } else {
                        count(*times, "time")
                    }
                )
            }),
            4,
        );
        let mut sentences = vec![format!(
            "In {turns} of {} the agent called {}.",
            self.summary.model_turns,
            if calls.is_empty() { "no tool" } else { &called }
        )];

        let looping = self
            .loop_in(turns)
            .and_then(|found| calls.iter().find(|call| call.tool == found.tool));
        if let Some(call) = looping
            .or(calls.iter().find(|call| call.has_failed()))
            .or(calls.first())
        {
            sentences.push(describe(call));
        } else if let Some(said) = cited
            .iter()
            .flat_map(|turn| &turn.said)
            .rfind(|said| said.speaker == Speaker::Assistant)
        {
            sentences.push(format!("It said {}.", code(&shorten(&said.text, 160))));
        }
        // A run of failures may end in the call that worked.
        let last = looping.and_then(|first| {
            calls
                .iter()
                .rfind(|call| call.tool == first.tool)
                .filter(|last| first.has_failed() && !last.has_failed())
        });
        let ending = last
            .and_then(|last| last.result.as_deref())
            .filter(|result| !result.trim().is_empty());
        sentences.extend(
            ending.map(|result| format!("The last one returned {}.", code(&shorten(result, 80)))),
        );
        let failures = calls.iter().filter(|call| call.has_failed()).count();
        sentences.extend(
            (failures > 0).then(|| format!("{failures} of {} failed.", count(calls.len(), "call"))),
        );

        let whole = Usage {
            input: self.summary.input_tokens,
            output: self.summary.output_tokens,
        };
        let spent = [
            ("These turns", cited.iter().map(|turn| turn.usage).sum()),
            ("The whole run", whole),
        ]
        .into_iter()
        .find_map(|(what, usage): (_, Usage)| {
            let parts: Vec<_> = [("input", usage.input), ("output", usage.output)]
                .into_iter()
                .filter_map(|(name, tokens)| Some(format!("{} {name}", tokens?)))
                .collect();
            (!parts.is_empty()).then(|| format!("{what} used {} tokens.", parts.join(" and ")))
        });
        sentences.extend(spent);
        sentences.extend(
            self.summary
                .stop_reason
                .iter()
                .map(|stop| format!("The run stopped with {}.", code(&shorten(stop, 60)))),
        );
        sentences.join(" ")
    }
}

fn describe(call: &Call) -> String {
    let quoted = |text: &str| {
        Some(shorten(text, 160))
            .filter(|text| !text.is_empty())
            .map(|text| code(&text))
    };
    let arguments = quoted(&stored::spread(&call.arguments))
        .map_or("no recorded arguments".to_owned(), |arguments| {
            format!("the arguments {arguments}")
        });
    let result = call
        .result
        .as_deref()
        .and_then(quoted)
        .map(|result| format!(", and returned {result}"))
        .unwrap_or_default();
    format!("One {} call had {arguments}{result}.", code(&call.tool))
}
