//! What each current entry claims, as its verifications have left it.

use std::collections::HashMap;

use super::{Layout, Log};
use crate::entry::{Case, EntryId, Head, Kind, Pin};
use crate::tree::{Limit, Tree};

pub struct Claim<'a> {
    pub head: &'a Head,
    /// Of any of its wordings, oldest first.
    pub verifications: Vec<&'a Head>,
}

impl Log {
    /// The entries that nothing has superseded, oldest first, without the verifications themselves.
    pub fn claims(&self) -> Vec<Claim<'_>> {
        let mut verifying: HashMap<&EntryId, Vec<&Head>> = HashMap::new();
        for head in self.entries().filter(|head| !self.is_corrected(head)) {
            if let Some(verified) = head.fields.verifies.as_ref().and_then(|id| self.get(id)) {
                verifying
                    .entry(&self.first_wording(verified).id)
                    .or_default()
                    .push(head);
            }
        }
        let current = self
            .entries()
            .filter(|head| head.kind != Kind::Verification && self.successor(head).is_none());
        let claim = |head| Claim {
            head,
            verifications: verifying
                .remove(&self.first_wording(head).id)
                .unwrap_or_default(),
        };
        current.map(claim).collect()
    }
}

impl<'a> Claim<'a> {
    fn newest_first(&self) -> impl Iterator<Item = &'a Head> {
        self.verifications.iter().rev().copied().chain([self.head])
    }

    pub fn pins(&self) -> &'a [Pin] {
        let mut lists = self.newest_first().map(|head| &head.pins[..]);
        lists.find(|pins| !pins.is_empty()).unwrap_or_default()
    }

    pub fn cases(&self) -> &'a [Case] {
        let mut lists = self.newest_first().map(|head| &head.fields.cases[..]);
        lists.find(|cases| !cases.is_empty()).unwrap_or_default()
    }

    pub fn model(&self) -> Option<&'a str> {
        self.newest_first()
            .find_map(|head| head.fields.model.as_deref())
    }
}

/// Whether a tree has a pinned test. A file that cannot be read as text is given the benefit of the doubt.
pub fn has_test(tree: &dyn Tree, layout: &Layout, pin: &Pin) -> bool {
    let Some(path) = layout.resolve(&pin.file).filter(|path| tree.exists(path)) else {
        return false;
    };
    let content = || tree.text(&path, Limit::TEXT).ok().flatten();
    pin.name.is_none() || content().is_none_or(|content| pin.is_in(&content))
}
