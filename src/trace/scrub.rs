//! Makes a trace fit to be committed.

use std::borrow::Cow;

use super::Trace;
use crate::secret;
use crate::text::regex;

pub struct Scrubber {
    homes: Option<regex::Regex>,
    pub credentials: usize,
}

impl Scrubber {
    /// Replaces the user's home folder, and the one in which the agent ran.
    pub fn new(home: Option<&str>, agent_folder: Option<&str>) -> Self {
        let agent_home = agent_folder.and_then(|folder| {
            regex!(r"^(?:/home/|/Users/|[A-Za-z]:\\Users\\)[^/\\]+").find(folder)
        });
        let homes = home
            .into_iter()
            .chain(agent_home.map(|home| home.as_str()))
            .map(|home| home.trim_end_matches(['/', '\\']));
        // Its separators may be escaped, once or more.
        let spellings = homes.filter(|home| home.len() > 1).map(|home| {
            home.split(['/', '\\'])
                .map(regex::escape)
                .collect::<Vec<_>>()
                .join(r"(?:\\*/|\\+)")
        });
        let pattern = spellings.collect::<Vec<_>>().join("|");
        Self {
            homes: regex::Regex::new(&pattern)
                .ok()
                .filter(|_| !pattern.is_empty()),
            credentials: 0,
        }
    }

    pub fn text(&mut self, text: &mut String) {
        let (masked, count) = secret::mask(text);
        self.credentials += count;
        if let Cow::Owned(masked) = masked {
            *text = masked;
        }
        let Some(homes) = &self.homes else { return };
        let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        let replaced = homes.replace_all(text, |found: &regex::Captures| {
            let (before, after) = (
                &text[..found.get_match().start()],
                &text[found.get_match().end()..],
            );
            let starts =
                !before.ends_with(in_name) || before.ends_with("\\n") || before.ends_with("\\t");
            if starts && !after.starts_with(in_name) {
                "~".to_owned()
            } else {
                found[0].to_owned()
            }
        });
        if let Cow::Owned(replaced) = replaced {
            *text = replaced;
        }
    }

    pub fn trace(&mut self, trace: &mut Trace) {
        for turn in &mut trace.turns {
            let calls = turn
                .calls
                .iter_mut()
                .flat_map(|call| [&mut call.arguments].into_iter().chain(&mut call.result));
            calls
                .chain(turn.said.iter_mut().map(|said| &mut said.text))
                .for_each(|text| self.text(text));
        }
        let labels = trace.id.iter_mut().chain(&mut trace.summary.stop_reason);
        trace
            .closing
            .iter_mut()
            .map(|said| &mut said.text)
            .chain(labels)
            .for_each(|text| self.text(text));
    }
}
