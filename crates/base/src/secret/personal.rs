//! E-mail addresses, card numbers, IBANs, international phone numbers, and what a label such as
//! `ssn` gives away.

use std::ops::Range;

use super::around::{after, before, is_among, past_escape};
use super::colour::Uncoloured;
use super::{name, table};
use crate::text::regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PersonalData {
    Email,
    Card,
    Iban,
    Phone,
    Labelled,
}

impl PersonalData {
    pub fn label(self) -> &'static str {
        match self {
            Self::Email => "EMAIL",
            Self::Card => "CARD",
            Self::Iban => "IBAN",
            Self::Phone => "PHONE",
            Self::Labelled => "PERSONAL",
        }
    }

    /// One spelling for all the ways to write a value.
    pub fn plain(self, value: &str) -> String {
        match self {
            Self::Email => value.to_lowercase().replace("%40", "@"),
            _ => alphanumerics(&value.replace("(0)", "")).to_uppercase(),
        }
    }
}

/// In order and without overlap.
pub fn find(text: &str) -> Vec<(Range<usize>, PersonalData)> {
    let Some(plain) = Uncoloured::of(text) else {
        return in_plain(text);
    };
    let found = in_plain(&plain.text).into_iter();
    found
        .map(|(span, kind)| (plain.original(&span), kind))
        .collect()
}

fn in_plain(text: &str) -> Vec<(Range<usize>, PersonalData)> {
    let mut found = Vec::new();
    found.extend(emails(text).map(|span| (span, PersonalData::Email)));
    found.extend(ibans(text).map(|span| (span, PersonalData::Iban)));
    found.extend(phones(text).map(|span| (span, PersonalData::Phone)));
    found.extend(cards(text).map(|span| (span, PersonalData::Card)));
    found.extend(labelled(text).map(|span| (span, PersonalData::Labelled)));
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    found
}

const LABEL: &str = r"(?xi-u: ssn | dob | cv[vc]2? | nino | birthday | birth[_\ -]?date
    | date[_\ -]?of[_\ -]?birth | (?:national|tax)[_\ -]?id
    | (?:social[_\ -]?security | passport | driver'?s?[_\ -]?licen[cs]e | phone) (?:[_\ -]?(?:number|num|no))?
    | (?:card|account|routing|insurance)[_\ -]?number )";

/// Dates and numbers under a personal label. A type or a variable there has too few digits.
fn labelled(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut found = Vec::new();
    if regex!(LABEL).is_match(text) {
        let value = regex!(
            r#"(?x-u)^[\\"'*\]]{0,6} (?:\ ?(?:=>|[:=>]) | \ is) [\ \\"'*]{0,8}
              ( (?:[0-9]{1,2}\ )?[A-Z][a-z]{2,8}\ (?:[0-9]{1,2}(?:st|nd|rd|th)?,?\ )?[0-9]{4}
              | (?:\([0-9]{2,4}\)\ ?)?[A-Z]{0,4}[0-9][0-9A-Z]*(?:[\ ./-][0-9][0-9A-Z]*)* )"#
        );
        let labels = regex!(LABEL).find_iter(text);
        for label in labels.filter(|label| starts_word(text, label.start())) {
            let parts = value.captures(after(text, label.end(), 64));
            let span = parts
                .and_then(|parts| parts.get(1))
                .map(|value| value.range());
            found.extend(span.map(|span| label.end() + span.start..label.end() + span.end));
        }
        let is_label = |heading: &str| regex!(format!("(?:^|[_ ]){LABEL}$")).is_match(heading);
        let cells = table::cells_under(text, is_label).into_iter();
        found.extend(cells.filter(|cell| !text[cell.clone()].contains(['[', '"'])));
    }
    let has_digits =
        |span: &Range<usize>| text[span.clone()].matches(char::is_numeric).count() >= 3;
    found.into_iter().filter(has_digits)
}

/// Also within a name, as in `user_ssn` and `userSsn`.
fn starts_word(text: &str, offset: usize) -> bool {
    let opening = before(text, offset, 2);
    !opening.ends_with(char::is_alphabetic)
        || opening.starts_with('\\')
        || (opening.ends_with(char::is_lowercase) && text[offset..].starts_with(char::is_uppercase))
}

fn emails(text: &str) -> impl Iterator<Item = Range<usize>> {
    let pattern = regex!(
        r"[A-Za-z0-9À-ɏ][A-Za-z0-9À-ɏ._+-]*(?:'[A-Za-z][A-Za-z0-9._-]*)?(?:@|%40)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}"
    );
    let spans = pattern.find_iter(text).map(|found| {
        let start = past_escape(text, found.start());
        start..found.end()
    });
    spans.filter(|span| is_address(&text[span.clone()]) && !is_login(text, span))
}

fn is_address(address: &str) -> bool {
    const DOMAINS: &str = "com org net edu gov mil int info biz name pro app dev xyz tech online \
        site cloud email shop store blog agency company team group global health law bank studio \
        design digital media network systems solutions example test";
    const EXTENSIONS: &str = "py js ts md sh rs rb gz";
    let domain = address.rsplit('.').next().unwrap_or_default();
    let domain = domain.to_ascii_lowercase();
    let is_country = domain.len() == 2 && !is_among(&domain, EXTENSIONS);
    let is_nobody = regex!(r"^(?:git|hg|no-?reply)?(?:@|%40)").is_match(address);
    !is_nobody && (is_country || is_among(&domain, DOMAINS))
}

/// Whether `user@host` names a machine: in a URL, for `ssh`, or in front of a path.
fn is_login(text: &str, span: &Range<usize>) -> bool {
    let opening = regex!(r#"(?:://(?:[^\s/"']*:)?|(?-u:\b)(?:ssh|sftp) (?:-\S+ (?:\S+ )?)*)$"#);
    opening.is_match(before(text, span.start, 80))
        || regex!(r"^(?::[~/]|:[A-Za-z0-9_-]+/|[0-9_(])").is_match(after(text, span.end, 48))
}

fn cards(text: &str) -> impl Iterator<Item = Range<usize>> {
    let pattern = regex!(
        r"[0-9]{13,}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}|[3-6][0-9]{3}(?:[ -][0-9]{4}){3}|2[2-7][0-9]{2}(?:[ -][0-9]{4}){3}"
    );
    let spans = pattern.find_iter(text).map(|found| found.range());
    spans.filter(|span| {
        let digits = alphanumerics(&text[span.clone()]);
        has_issuer(&digits)
            && passes_luhn(&digits)
            && stands_alone(text, span)
            && !name::is_id_before(text, span.start)
            && !is_in_drawing(text, span)
    })
}

/// In an SVG path, coordinates follow a command of one letter.
fn is_in_drawing(text: &str, span: &Range<usize>) -> bool {
    let command = regex!(r#"(?:^|[\s"']|\\n)[MLQCST] (?:-?[0-9.]+ )*$"#);
    text[span.clone()].contains(' ') && command.is_match(before(text, span.start, 48))
}

/// Times and most long ids start with other digits, or have another length.
fn has_issuer(digits: &str) -> bool {
    regex!(r"^(?:(?:4[0-9]|5[1-5]|2[2-7]|35|6[0245])[0-9]{14}|3[47][0-9]{13}|3[068][0-9]{12})$")
        .is_match(digits)
}

fn passes_luhn(digits: &str) -> bool {
    let mut sum = 0;
    for (at, digit) in digits.bytes().rev().enumerate() {
        let weighted = u32::from(digit - b'0') << (at % 2);
        sum += weighted / 10 + weighted % 10;
    }
    sum % 10 == 0
}

fn ibans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let pattern = regex!(
        r"[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?|(?-u:\b)[a-z]{2}[0-9]{2}(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?"
    );
    let mut from = 0;
    std::iter::from_fn(move || {
        while let Some(found) = pattern.find_at(text, from) {
            from = found.start() + 4;
            let length = iban_length(found.as_str());
            let span = length.map(|length| found.start()..found.start() + length);
            if let Some(span) = span.filter(|span| stands_alone(text, span)) {
                from = span.end;
                return Some(span);
            }
        }
        None
    })
}

/// The length of the IBAN that a text starts with. A word in capitals may follow it.
fn iban_length(text: &str) -> Option<usize> {
    const LENGTHS: &str = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 \
        CZ24 DE22 DK18 DO28 EE20 EG29 ES24 FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 \
        IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 MC27 MD24 ME22 MK19 \
        MR27 MT31 MU30 NL18 NO15 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SE24 SI19 SK24 \
        SM27 SV28 TN24 TR26 UA29 VA22 VG24 XK20";
    let code = text[..2].to_ascii_uppercase();
    let mut countries = LENGTHS.split(' ');
    let length = countries.find_map(|country| country.strip_prefix(&code))?;
    let mut places = text.match_indices(char::is_alphanumeric);
    let (last, _) = places.nth(length.parse::<usize>().ok()? - 1)?;
    passes_mod_97(&alphanumerics(&text[..=last])).then_some(last + 1)
}

fn passes_mod_97(iban: &str) -> bool {
    let rotated = iban[4..].chars().chain(iban[..4].chars());
    let mut rest = 0;
    for digit in rotated.filter_map(|c| c.to_digit(36)) {
        let shift = if digit < 10 { 10 } else { 100 };
        rest = (rest * shift + digit) % 97;
    }
    rest == 1
}

fn phones(text: &str) -> impl Iterator<Item = Range<usize>> {
    let pattern = regex!(r"\+[1-9][0-9]*(?:[ .-]?\([0-9]{1,4}\)[ .-]?[0-9]+|[ .-][0-9]+){0,6}");
    pattern.find_iter(text).filter_map(|found| {
        // Another number may follow it after a space.
        let ends = found.as_str().rmatch_indices(' ').map(|(end, _)| end);
        let mut ends = std::iter::once(found.len()).chain(ends);
        let end = ends.find(|end| is_phone(&found.as_str()[..*end]))?;
        Some(found.start()..found.start() + end).filter(|span| stands_alone(text, span))
    })
}

fn is_phone(number: &str) -> bool {
    let digits = alphanumerics(number).len();
    if !(9..=15).contains(&digits) {
        return false;
    }
    // A diff puts a plus before dates, decimals, addresses and rows of figures.
    let is_other = regex!(
        r"^\+(?:[0-9]{4,}[ .-]|[0-9]{1,3}(?:\.[0-9]{1,3}){3}$|[0-9]+(?: [0-9]){3}|[0-9]+0{7}$)"
    );
    let is_decimal =
        number.matches('.').count() == 1 || number.contains(' ') && number.contains('.');
    let has_length = match number.as_bytes()[1] {
        b'1' | b'7' => digits == 11,
        _ => digits <= 14 && (digits >= 10 || number.contains(' ')),
    };
    has_length && !is_decimal && !is_other.is_match(number)
}

/// Whether a number is no part of a longer one, of a word, of a version or of a path.
fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    let opening = before(text, span.start, 2);
    let is_joined = regex!(r"(?:[A-Za-z0-9_/]|[A-Za-z0-9][.-])$").is_match(opening)
        && !regex!(r"\\[nrt]").is_match(opening);
    let goes_on = regex!(r"^(?:[A-Za-z0-9_]|[.-][A-Za-z0-9])").is_match(after(text, span.end, 2));
    !is_joined && !goes_on
}

fn alphanumerics(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}
