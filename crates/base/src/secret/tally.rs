//! How much was masked, by kind.

use std::fmt;

use serde::Serialize;

use super::personal::PersonalData;
use crate::text;

/// Each place counts, so an address that is written twice counts twice.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub struct MaskCounts {
    pub credentials: usize,
    pub emails: usize,
    pub cards: usize,
    pub ibans: usize,
    pub phones: usize,
    /// Values under a personal label.
    pub personal: usize,
}

impl MaskCounts {
    pub(super) fn count(&mut self, kind: PersonalData) {
        match kind {
            PersonalData::Email => self.emails += 1,
            PersonalData::Card => self.cards += 1,
            PersonalData::Iban => self.ibans += 1,
            PersonalData::Phone => self.phones += 1,
            PersonalData::Labelled => self.personal += 1,
        }
    }
}

/// "2 credentials, 1 e-mail address".
impl fmt::Display for MaskCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::count(self.credentials, "credential"))?;
        let personal = [
            (self.emails, "e-mail address", "e-mail addresses"),
            (self.cards, "card number", "card numbers"),
            (self.ibans, "IBAN", "IBANs"),
            (self.phones, "phone number", "phone numbers"),
            (self.personal, "personal value", "personal values"),
        ];
        for (count, one, several) in personal {
            match count {
                0 => {}
                1 => write!(f, ", 1 {one}")?,
                _ => write!(f, ", {count} {several}")?,
            }
        }
        Ok(())
    }
}
