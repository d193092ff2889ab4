//! What stands in a credential's place and is none: placeholders, code, paths and prose.

use super::random::is_random;
use crate::text::regex;

/// A key's shape filled with something made up, as in a provider's docs.
pub fn is_example(value: &str) -> bool {
    regex!(r"EXAMPLE|(?i-u:x{8}|your[_-]|[_-]here$|placeholder|redacted)|0{16}").is_match(value)
}

/// A reference to a value, a blank to fill in, or a value that is hidden already.
pub fn is_placeholder(value: &str) -> bool {
    let reference = regex!(
        r"(?x)^(?: \$[{(] | \$(?:env:)?[A-Z_][A-Z0-9_]*$ | \$[a-z_]+$ | \$[0-9]$ | [<\[…] | \#?\{
          | %[A-Z_]+%$ | %\( | %[sv]$ | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*_(?:KEY|SECRET|TOKEN|PASSWORD)$
          | (?:env|op|vault|arn|secretref|ssm): | os\.environ/
          | !(?:Ref|Sub|GetAtt|ImportValue|secret|vault|ENV)$ )"
    );
    let hidden = regex!(r"^[*.xX_\#•?-]*$|\*{3}|\.\.\.|…|^[a-z-]+-(?:x{3,}|X{3,})?$");
    let blank = regex!(
        r"(?xi-u)^(?: none | null | nil | undefined | true | false | todo | tbd | n/a | unset | empty
          | change[_-]?(?:me|it|this) | replace[_-]?me | dummy | example | (?:insert|replace|enter)[_\ -][\w\ -]*
          | your[a-z\ ]* | (?:(?:my|the|a|test|fake|dummy|example|some|new|api|access)[_-]?)*(?:key|token|secret|password) )$"
    );
    is_example(value)
        || reference.is_match(value)
        || hidden.is_match(value)
        || blank.is_match(value)
}

/// An expression, as far as its start shows. Only a value without quotes can be one.
pub fn is_code(value: &str) -> bool {
    regex!(
        r"(?x-u)^(?: [=(] | [&*:@!]?[A-Za-z_][A-Za-z_.:?]*(?:[0-9]{1,3}[A-Za-z_.]*){0,2}!?[(\[<]
          | [A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+[0-9]?)+!?$ | \$[a-z]+-> | [&*:][a-z_]+$ )"
    )
    .is_match(value)
}

/// A type, or a word that says how a credential is doing.
pub fn is_description(value: &str) -> bool {
    regex!(
        r"(?xi-u)^(?: \w*(?:str|string|field|type) | bytes | text | varchar | any | bool | boolean | int
          | number | object | required | optional | missing | invalid | incorrect | wrong | expired
          | hidden | masked | set | unset | valid | yes | no | off | enabled | disabled | changed
          | updated | reset | unchanged | await | new | input | prompt | unknown | default | configured )\??$"
    )
    .is_match(value)
}

/// A name for the credential, as a variable or a secret store has: `db_password`, `tls-secret`.
pub fn is_reference(value: &str) -> bool {
    regex!(
        r"(?x)^[A-Za-z]+(?:[_/-][A-Za-z]+)*
          (?:[_/-](?:key|token|secret|password|pass|pwd|credentials|creds|tls|cert|hash)|Key|Token|Secret|Password)s?$"
    )
    .is_match(value)
}

pub fn is_path(value: &str) -> bool {
    regex!(
        r"(?x-u)^(?: (?:~|\.\.?)/ | [A-Z]:[\\/] | [a-z][a-z0-9+]*:// | (?:/[a-z0-9_.-]+){2,}/?$
          | /(?:home|Users|tmp|var|etc|run)/ | [\w./=-]+\.[a-z]{2,7}$ )"
    )
    .is_match(value)
}

/// Words about a credential, not a passphrase.
pub fn is_prose(value: &str) -> bool {
    let telling = regex!(
        r"(?i-u)\b(?:the|an?|is|are|was|of|to|for|or|not|must|should|cannot|your|this|password|key|token|secret)\b"
    );
    let is_sentence = value.starts_with(char::is_uppercase) || telling.is_match(value);
    value.starts_with(' ') || (value.contains(' ') && is_sentence)
}

/// Whether it has more than the letters and joints that words are made of.
pub fn is_more_than_words(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+~".contains(c))
}

/// Small letters with digits, and capitals or symbols too, as rules for passwords demand.
pub fn is_like_a_password(text: &str) -> bool {
    let has_symbol = text.contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    let is_one_word = !text.contains(['-', '_', '.', ':', '/']);
    text.len() >= 8
        && text.contains(char::is_lowercase)
        && text.contains(char::is_numeric)
        && (has_symbol || (is_one_word && text.contains(char::is_uppercase)))
}

/// Whether it is random, or as people make up a password: a word with a number.
pub fn could_be_password(text: &str) -> bool {
    let standard = regex!(r"(?i-u)(?:sha|base|utf|aes|rsa|iso|rfc|int)-?[0-9]");
    let is_word_with_number = text.len() >= 8
        && regex!(r"^[A-Za-z][^ :/=]*[0-9]{2}").is_match(text)
        && text.contains(char::is_lowercase)
        && !standard.is_match(text);
    is_word_with_number || is_like_a_password(text) || is_random(text, 12)
}

/// Whether it could be a password, and is no hash, version or name in code.
pub fn is_chosen(word: &str) -> bool {
    let other = regex!(
        r"[0-9]\.[0-9]|[0-9]-[0-9]{2}-[0-9]|^[0-9a-f]+$|^[a-z0-9]+(?:[_.-]+[a-z0-9]+)+$|^[^a-z]+$|^(?:[A-Za-z][a-z]*)+[0-9][A-Za-z]*[a-z]{3}$"
    );
    word.len() <= 40 && !other.is_match(word) && could_be_password(word)
}
