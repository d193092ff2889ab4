//! Finds the calls that an agent repeats without getting anywhere.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use hcl_base::text::regex;
use serde_json::Value;

use super::failure::{is_silent, opens_like_an_error, without_closing_remarks};
use super::identity::likeness;
use super::{Call, Identity, Loop, Speaker, Turn};

/// How often a call must come, and how near.
#[derive(Clone, Copy)]
struct Cycle {
    turns: usize,
    /// How many other calls may lie between two repeats.
    gap: usize,
}

const SHORT: Cycle = Cycle { turns: 3, gap: 2 };
/// More lies between its repeats, so it takes one more, and the very same error.
const LONG: Cycle = Cycle { turns: 4, gap: 7 };
/// How many calls in a row must be made for the third time, where their repeats lie further apart.
const LONG_ROUND: usize = 8;
/// How many lines say which error it is.
const OPENING: usize = 5;

/// A call in its place.
struct PlacedCall<'a> {
    call: &'a Call,
    turn: usize,
    /// How many times the user has spoken before it.
    exchange: usize,
    /// What the user said last.
    request: &'a str,
    failed: bool,
    likeness: OnceCell<String>,
    identity: OnceCell<Identity>,
}

/// One tool failing in the same way, or the same call giving the same result, again and again.
pub fn find(turns: &[Turn]) -> Vec<Loop> {
    let steps = steps(turns);
    let (failing, mut succeeding): (Vec<_>, Vec<_>) = chains(&steps, SHORT, PlacedCall::repeats)
        .into_iter()
        .partition(|chain| steps[chain[0]].failed);
    succeeding.retain(|chain| !moves_on(&steps, chain));
    let returning = chains(&steps, LONG, PlacedCall::has_error_of);
    let mut taken = vec![false; steps.len()];
    let mut loops = Vec::new();
    for chain in joined(returning.into_iter().chain(failing)) {
        taken[chain[0]..=chain[chain.len() - 1]].fill(true);
        loops.push(describe(&steps, &chain));
    }
    // What goes round between the calls of a loop is a part of that loop. Failures name it best.
    for chain in succeeding {
        let span = chain[0]..=chain[chain.len() - 1];
        if !taken[span.clone()].contains(&true) {
            taken[span].fill(true);
            loops.push(describe(&steps, &chain));
        }
    }
    for round in long_rounds(&steps) {
        if !round.iter().any(|position| taken[*position]) {
            loops.push(describe(&steps, &round));
        }
    }
    loops.sort_by_key(|found| found.from);
    loops
}

/// Chains that share a call are one loop.
fn joined(chains: impl Iterator<Item = Vec<usize>>) -> Vec<Vec<usize>> {
    let mut loops: Vec<BTreeSet<usize>> = Vec::new();
    let mut loop_of = HashMap::new();
    for mut chain in chains {
        let met = chain.iter().filter_map(|position| loop_of.get(position));
        let mut met: BTreeSet<usize> = met.copied().collect();
        let own = met.pop_first().unwrap_or(loops.len());
        if own == loops.len() {
            loops.push(BTreeSet::new());
        }
        for other in met {
            chain.extend(std::mem::take(&mut loops[other]));
        }
        loop_of.extend(chain.iter().map(|position| (*position, own)));
        loops[own].extend(chain);
    }
    loops.retain(|positions| !positions.is_empty());
    loops.into_iter().map(Vec::from_iter).collect()
}

/// The stretches in which every call has given the same result twice before.
fn long_rounds(steps: &[PlacedCall]) -> Vec<Vec<usize>> {
    let mut latest: HashMap<_, (&Call, usize)> = HashMap::new();
    let mut stale = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        let call = step.call;
        let key = (step.exchange, &call.tool, &call.arguments);
        let times = match latest.get(&key) {
            Some((earlier, times)) if is_same_result(call, earlier) => times + 1,
            _ => 1,
        };
        latest.insert(key, (call, times));
        if times >= SHORT.turns && call.result.is_some() && call.is_captured() && !step.is_polling()
        {
            stale.push(position);
        }
    }
    let stretches = stale.chunk_by(|a, b| a + 1 == *b);
    let rounds = stretches
        .filter(|round| round.len() >= LONG_ROUND && count_turns(steps, round) >= SHORT.turns);
    rounds.map(<[usize]>::to_vec).collect()
}

/// Calls that one response makes side by side are no repeats of each other.
fn count_turns(steps: &[PlacedCall], positions: &[usize]) -> usize {
    let turns = positions.chunk_by(|a, b| steps[*a].turn == steps[*b].turn);
    turns.count()
}

fn steps(turns: &[Turn]) -> Vec<PlacedCall<'_>> {
    let mut steps = Vec::new();
    let mut exchange = 0;
    let mut request = "";
    for turn in turns {
        let mut by_user = turn
            .said
            .iter()
            .filter(|said| said.speaker == Speaker::User);
        if let Some(said) = by_user.rfind(|said| !is_injected(&said.text)) {
            exchange += 1;
            request = &said.text;
        }
        steps.extend(turn.calls.iter().map(|call| PlacedCall {
            call,
            turn: turn.number,
            exchange,
            request,
            failed: call.has_failed(),
            likeness: OnceCell::new(),
            identity: OnceCell::new(),
        }));
    }
    steps
}

/// A harness speaks in the user's role too, in tags.
fn is_injected(text: &str) -> bool {
    text.trim_start().starts_with("<system")
}

/// The positions of the steps that go round in a cycle, each after the nearest that it repeats.
fn chains<'a>(
    steps: &[PlacedCall<'a>],
    cycle: Cycle,
    repeats: fn(&PlacedCall<'a>, &PlacedCall<'a>) -> bool,
) -> Vec<Vec<usize>> {
    let mut chains: Vec<Vec<usize>> = Vec::new();
    let mut chain_of = vec![None; steps.len()];
    for (position, step) in steps.iter().enumerate() {
        let mut near = (position.saturating_sub(cycle.gap + 1)..position).rev();
        let Some(earlier) = near.find(|earlier| repeats(step, &steps[*earlier])) else {
            continue;
        };
        let chain = *chain_of[earlier].get_or_insert(chains.len());
        if chain == chains.len() {
            chains.push(vec![earlier]);
        }
        chains[chain].push(position);
        chain_of[position] = Some(chain);
    }
    chains
        .retain(|chain| count_turns(steps, chain) >= cycle.turns && !steps[chain[0]].is_polling());
    chains
}

/// Whether the work gets somewhere around a step that succeeds alike each time.
fn moves_on(steps: &[PlacedCall], chain: &[usize]) -> bool {
    let step = steps[chain[0]].call;
    let output = step.output();
    let is_routine = is_silent(&output) || is_good_news(&output);
    let is_bare_check = matches!(step.arguments.as_str(), "" | "{}");
    // The less the step itself tells of a problem, the less it takes to be new work.
    let work = |call: &Call| match (is_routine, is_bare_check) {
        (true, _) => BTreeSet::from([format!("{} {}", call.tool, call.arguments)]),
        (false, true) => BTreeSet::from([call.tool.clone()]),
        (false, false) => targets(call),
    };
    let mut done = BTreeSet::new();
    let has_new_work = |pair: &[usize]| {
        let before = done.len();
        let between = &steps[pair[0] + 1..pair[1]];
        done.extend(between.iter().flat_map(|other| work(other.call)));
        done.len() > before
    };
    chain.windows(2).all(has_new_work) || leads_to_news(steps, chain)
}

/// Whether it ends in tests that passed, or is one line that says that all is well.
fn is_good_news(output: &str) -> bool {
    let output = without_closing_remarks(output);
    let good = regex!(r"(?i)^.*(?:succeeded|success).*$|passed.*$|(?:^|\n)OK$");
    let bad = regex!(r"(?i-u)\b(?:not|[1-9][0-9]* (?:failed|errors?))\b");
    let last = output.lines().next_back().unwrap_or_default();
    good.is_match(output) && !bad.is_match(last)
}

/// Whether one and the same call follows each repeat, and gives another result each time.
fn leads_to_news(steps: &[PlacedCall], chain: &[usize]) -> bool {
    let differs = |pair: &[usize], distance: usize| {
        let Some(later) = steps.get(pair[1] + distance) else {
            return false;
        };
        let earlier = steps[pair[0] + distance].call;
        earlier.tool == later.call.tool
            && is_same_call(earlier, later.call)
            && !is_same_result(earlier, later.call)
    };
    (1..=SHORT.gap).any(|distance| chain.windows(2).all(|pair| differs(pair, distance)))
}

fn describe(steps: &[PlacedCall], chain: &[usize]) -> Loop {
    let first = &steps[chain[0]];
    let last = &steps[chain[chain.len() - 1]];
    let subagents = chain.windows(2).filter_map(|pair| {
        let mut between = steps[pair[0] + 1..pair[1]].iter();
        between.find(|step| goes_to_subagent(step.call))
    });
    let subagents: Vec<_> = subagents.collect();
    let is_shape_b = first.failed && 2 * subagents.len() >= chain.len();
    Loop {
        tool: first.call.tool.clone(),
        from: first.turn,
        to: last.turn,
        subagent: is_shape_b.then(|| subagents[0].call.tool.clone()),
    }
}

fn goes_to_subagent(call: &Call) -> bool {
    let name = regex!(
        r"(?i-u)sub_?agent|(?:^|[_.-])agent$|^task$|^(?:delegate|dispatch_agent|ask_question_to_coworker)"
    );
    call.is_subagent || name.is_match(&call.tool)
}

impl PlacedCall<'_> {
    fn repeats(&self, earlier: &Self) -> bool {
        if self.call.tool != earlier.call.tool || self.failed != earlier.failed {
            return false;
        }
        if !self.failed {
            return self.exchange == earlier.exchange
                && (self.call.result.is_some() || !self.call.arguments.is_empty())
                && is_same_call(self.call, earlier.call)
                && is_same_result(self.call, earlier.call);
        }
        if self.likeness() != earlier.likeness() {
            return false;
        }
        if is_same_call(self.call, earlier.call) {
            return true;
        }
        // Two commands that fail without a word may have failed for any two reasons.
        !self.likeness().is_empty()
            && !is_other_work(self.call, earlier.call)
            && !self.is_dictated(earlier)
    }

    /// Whether it repeats a failure, down to the names in the error.
    fn has_error_of(&self, earlier: &Self) -> bool {
        self.failed && self.repeats(earlier) && self.identity() == earlier.identity()
    }

    fn identity(&self) -> &Identity {
        self.identity
            .get_or_init(|| Identity::of(&self.call.tool, &self.call.error()))
    }

    /// Whether the user has since given the very values in which it differs from an earlier call.
    fn is_dictated(&self, earlier: &Self) -> bool {
        if self.exchange == earlier.exchange {
            return false;
        }
        let (Some(own), Some(old)) = (arguments(self.call), arguments(earlier.call)) else {
            return false;
        };
        let is_in_request = |value: &Value| {
            value
                .as_str()
                .is_some_and(|value| self.request.contains(value))
        };
        own.iter()
            .filter(|(key, value)| old.get(*key) != Some(value))
            .all(|(_, value)| is_in_request(value))
    }

    /// Its error, in a form that is equal for two calls that fail in the same way.
    fn likeness(&self) -> &str {
        self.likeness.get_or_init(|| {
            let complaint = self.call.complaint();
            // An error that names itself at once may go on to show the whole file.
            let opening = complaint
                .lines()
                .take(OPENING)
                .collect::<Vec<_>>()
                .join("\n");
            likeness(if opens_like_an_error(&complaint) {
                &opening
            } else {
                &complaint
            })
        })
    }

    /// Whether it waits for something to end. An error such as "a pending order cannot be returned"
    /// does not.
    fn is_polling(&self) -> bool {
        let result = self.call.result.as_deref().unwrap_or_default();
        let waiting = regex!(
            r#"(?ix-u) (?:status|state|phase)["'>]?\s*[:=]?\s*["']?(?:pending|running|in[\ _-]progress|queued|processing)
            | \b(?:still|is|are|currently)\ (?:pending|running|in\ progress|queued|processing) "#
        );
        let word = regex!(
            r"(?i-u)\b(?:pending|running|in[ _-]progress|queued|processing|not ready|waiting)\b"
        );
        if self.failed {
            return regex!(r"(?i-u)\bstill (?:pending|running|in progress)").is_match(result);
        }
        waiting.is_match(result) || result.len() <= 120 && word.is_match(result)
    }
}

/// A call's arguments, without the remarks that some tools take.
fn arguments(call: &Call) -> Option<serde_json::Map<String, Value>> {
    let mut arguments: serde_json::Map<_, _> = serde_json::from_str(&call.arguments).ok()?;
    arguments.retain(|key, _| {
        !matches!(
            key.as_str(),
            "description" | "justification" | "explanation"
        )
    });
    Some(arguments).filter(|arguments| !arguments.is_empty())
}

fn is_same_call(a: &Call, b: &Call) -> bool {
    if !a.is_captured() {
        return false;
    }
    let has_remark =
        || regex!(r#""(?:description|justification|explanation)""#).is_match(&a.arguments);
    // Far cheaper than parsing both, and no order of the keys changes it.
    let sum = |call: &Call| call.arguments.bytes().map(u64::from).sum::<u64>();
    let may_be_reordered = a.arguments.len() == b.arguments.len() && sum(a) == sum(b);
    a.arguments == b.arguments
        || (may_be_reordered || has_remark())
            && arguments(a).is_some_and(|own| Some(own) == arguments(b))
}

/// How long a run took, and when, is no other result.
fn is_same_result(a: &Call, b: &Call) -> bool {
    let time = regex!(
        r"(?-u)[0-9]+(?:\.[0-9]+)? ?(?:ms|s|seconds)\b|[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?|Chunk ID: \w+"
    );
    let [a, b] = [a, b].map(|call| call.result.as_deref().unwrap_or_default());
    a == b || time.replace_all(a, "") == time.replace_all(b, "")
}

/// Whether each of two calls names a path or a URL that the other does not.
fn is_other_work(a: &Call, b: &Call) -> bool {
    let [a, b] = [a, b].map(targets);
    !a.is_subset(&b) && !b.is_subset(&a)
}

fn targets(call: &Call) -> BTreeSet<String> {
    let Ok(Value::Object(arguments)) = serde_json::from_str(&call.arguments) else {
        return places_in(&call.arguments).collect();
    };
    targets_in(&arguments)
}

/// A tool that calls another has that one's arguments inside its own.
fn targets_in(arguments: &serde_json::Map<String, Value>) -> BTreeSet<String> {
    let mut targets = BTreeSet::new();
    for (key, value) in arguments {
        if regex!(r"(?i-u)(?:path|file|file_?name|url|uri|dir|directory|folder)s?$").is_match(key) {
            targets.insert(value.to_string());
        } else if matches!(key.as_str(), "command" | "cmd" | "input") {
            targets.extend(places_in(&value.to_string()));
        } else if let Value::Object(inner) = value {
            targets.extend(targets_in(inner));
        }
    }
    targets
}

/// The paths and URLs in a command's first line.
fn places_in(command: &str) -> impl Iterator<Item = String> {
    let first = command
        .split("\\n")
        .flat_map(str::lines)
        .next()
        .unwrap_or_default();
    let words = first.split(|c: char| c.is_whitespace() || "\"'`,()[];\\".contains(c));
    let place = regex!(r"[A-Za-z0-9_.:]/+[A-Za-z0-9_.]|^/[A-Za-z]|^[A-Za-z0-9_-]+\.[a-z]{1,4}$");
    words.filter(|word| place.is_match(word)).map(str::to_owned)
}
