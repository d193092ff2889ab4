//! One entry under two ids, as a merge leaves it when two branches took the same number.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use crate::entry::{EntryId, pointer, revision};

/// Old ids with their new ones. A trace's name is renamed in the same way.
pub type Renames = BTreeMap<EntryId, EntryId>;

/// Entries by id.
pub type Texts = Vec<(EntryId, Vec<u8>)>;

pub fn relink(entry: &[u8], renames: &Renames) -> Vec<u8> {
    let text = pointer::decode(entry);
    let relinked = EntryId::replace_in(&text, |id| renames.get(id).cloned());
    if relinked == text {
        entry.to_vec()
    } else {
        relinked.into_bytes()
    }
}

/// Pairs each of `moved` with the first of `candidates` that has its text, but for the ids in it. The result includes
/// the renames that are `known` already.
pub fn pair(moved: &Texts, candidates: &Texts, known: &Renames) -> Renames {
    let named = moved.iter().chain(candidates).map(|(id, _)| id);
    let ids: HashSet<_> = named.chain(known.keys()).chain(known.values()).collect();
    let essence = |text: &[u8]| revision::essence(text, |id| ids.contains(id));
    let mut waiting: HashMap<String, VecDeque<_>> = HashMap::new();
    for candidate in candidates.iter().filter(|_| !moved.is_empty()) {
        waiting
            .entry(essence(&candidate.1))
            .or_default()
            .push_back(candidate);
    }
    let mut pairs = Vec::new();
    for old in moved {
        let twin = waiting
            .get_mut(&essence(&old.1))
            .and_then(VecDeque::pop_front);
        pairs.extend(twin.map(|new| (old, new)));
    }
    // Two texts may differ only in which entries they link to, and dropping that pair changes the links of others.
    loop {
        let mut renames = known.clone();
        renames.extend(
            pairs
                .iter()
                .map(|(old, new)| (old.0.clone(), new.0.clone())),
        );
        let before = pairs.len();
        pairs.retain(|(old, new)| revision::same_wording(&relink(&old.1, &renames), &new.1));
        if pairs.len() == before {
            return renames;
        }
    }
}

/// The candidate that is another wording of an entry, as one of the two declares.
pub fn revised<'a>(entry: &[u8], candidates: &'a Texts) -> Option<&'a (EntryId, Vec<u8>)> {
    let mut candidates = candidates.iter();
    candidates.find(|(_, other)| revision::are_of_one_entry(entry, other))
}
