//! Finds and masks credentials. Entries and traces get committed, and a committed entry cannot be edited.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::regex;

/// Credentials that their own shape gives away.
const SHAPES: &[(&str, &str)] = &[
    ("Anthropic key", r"sk-ant-[A-Za-z0-9_-]{20,}"),
    (
        "API key",
        r"sk-(?:proj|svcacct|admin|or-v1|lf)-[A-Za-z0-9_-]{20,}|sk-[A-Za-z0-9_-]*[A-Za-z0-9]{20,}[A-Za-z0-9_-]*",
    ),
    (
        "API key",
        r"(?:gsk_|xai-|pplx-|hf_|r8_|fw_|csk-|tvly-|npm_|[sr]k_live_|[sr]k_test_)[A-Za-z0-9]{20,}",
    ),
    (
        "API key",
        r"(?:nvapi-|lsv2_(?:pt|sk)_|tgp_v1_|pcsk_|gl(?:pat|rt|dt|ptt|cbt|oas|soat|imt|agent|ft)-|pypi-AgE)[A-Za-z0-9_-]{20,}",
    ),
    (
        "GitHub token",
        r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}",
    ),
    (
        "AWS key",
        r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}|ABSK[A-Za-z0-9+/=]{60,}",
    ),
    (
        "Slack token",
        r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}|hooks\.slack\.com/(?:services|workflows)/[A-Za-z0-9/]{20,}",
    ),
    (
        "Google key",
        r"AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9._-]{20,}[A-Za-z0-9_-]|GOCSPX-[A-Za-z0-9_-]{20,}|1//0[A-Za-z0-9_-]{30,}",
    ),
    (
        "JWT",
        r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    ),
];

pub struct Secret {
    pub span: Range<usize>,
    pub kind: &'static str,
}

/// Every credential in a text, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found: Vec<_> = [private_keys, shaped, in_context, assigned, beside_name]
        .iter()
        .flat_map(|find| find(text))
        .collect();
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
        }
        overlaps
    });
    found
}

/// The text with each credential replaced, and how many there were.
pub fn mask(text: &str) -> (Cow<'_, str>, usize) {
    let found = find(text);
    if found.is_empty() {
        return (text.into(), 0);
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in &found {
        masked.extend([&text[done..secret.span.start], "[REDACTED]"]);
        done = secret.span.end;
    }
    masked.push_str(&text[done..]);
    // Text that now stands together may be a credential too.
    let (masked, more) = match mask(&masked) {
        (Cow::Owned(again), more) => (again, more),
        _ => (masked, 0),
    };
    (masked.into(), found.len() + more)
}

fn shaped(text: &str) -> Vec<Secret> {
    // An escape such as `\n` or `%3D` ends in a letter, and still separates words.
    let pattern = regex!(&format!(
        r"(?:(?-u:\b)|_|\\[nrt]|\\u[0-9a-fA-F]{{4}}|%[0-9A-F]{{2}}|\[[0-9;]*m)(?:{})",
        SHAPES
            .iter()
            .map(|(_, shape)| format!("({shape})"))
            .collect::<Vec<_>>()
            .join("|")
    ));
    let secrets = pattern.captures_iter(text).filter_map(|parts| {
        let (key, (kind, _)) = parts
            .iter()
            .skip(1)
            .zip(SHAPES)
            .find_map(|(key, shape)| Some((key?, shape)))?;
        Some(Secret {
            span: key.range(),
            kind,
        })
    });
    secrets.collect()
}

fn private_keys(text: &str) -> Vec<Secret> {
    const LONGEST_KEY: usize = 16 * 1024;
    let headers = regex!(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----").find_iter(text);
    let keys = headers.filter_map(|header| {
        let rest = &text[header.end()..text.floor_char_boundary(header.end() + LONGEST_KEY)];
        let footer = regex!(r"-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----").find(rest);
        // Output that was cut off has no footer: take the lines of base64, however they are prefixed.
        let body =
            footer.or_else(|| regex!(r"^(?:(?s:.){0,12}?[A-Za-z0-9+/=]{20,})+").find(rest))?;
        regex!(r"[A-Za-z0-9+/]{16}")
            .is_match(&rest[..body.end()])
            .then(|| Secret {
                span: header.start()..header.end() + body.end(),
                kind: "private key",
            })
    });
    keys.collect()
}

/// What a pattern's one group holds, where that is no placeholder.
fn captured(
    text: &str,
    pattern: &regex::Regex,
    kind: &'static str,
    fits: fn(&str) -> bool,
) -> Vec<Secret> {
    let values = pattern.captures_iter(text).filter_map(|parts| parts.get(1));
    let values = values.filter(|value| fits(value.as_str()) && !is_placeholder(value.as_str()));
    values
        .map(|value| Secret {
            span: value.range(),
            kind,
        })
        .collect()
}

/// Compiling a pattern takes longer than searching an entry, so each waits for a sign that it could match.
fn in_context(text: &str) -> Vec<Secret> {
    let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    let (any, has_digit) = (
        |_: &str| true,
        |value: &str| value.contains(char::is_numeric),
    );
    let mut found = Vec::new();
    if regex!(r"(?i-u)authorization|bearer").is_match(text) {
        let header = regex!(
            r#"(?i-u)authorization[\\"']*[:=][ \\"']*(?:bearer|basic|token) +([a-z0-9._~+/=-]{8,})"#
        );
        let is_no_word = |value: &str| value.contains(|c: char| c.is_numeric() || c.is_uppercase());
        found.extend(captured(text, header, "bearer token", any));
        found.extend(captured(
            text,
            regex!(r"(?i-u)bearer +([a-z0-9._~+/=-]{16,})"),
            "bearer token",
            is_no_word,
        ));
    }
    if has(&["@"]) {
        let password = regex!(r#":\\*/\\*/[^\s/:@"'\\\[]*:([^\s/"'\\]+|[^\s@"'\\]{1,64})@"#);
        let is_no_port =
            |value: &str| !regex!(r"^[0-9]*(?:/|[?#].*=)|^(?i-u:port)/").is_match(value);
        found.extend(captured(text, password, "password in a URL", is_no_port));
        let user = regex!(r":\\*/\\*/([A-Za-z0-9_-]{20,})(?::|:x-oauth-basic)?@");
        found.extend(captured(text, user, "token in a URL", has_digit));
    }
    if has(&[
        "--api",
        "--access",
        "--auth",
        "--token",
        "--password",
        "--secret",
    ]) {
        let option = regex!(
            r#"--(?:api-?key|(?:access-|auth-)?token|password|secret)[ =][\\"']*([A-Za-z0-9._~+/=%-]{8,})"#
        );
        found.extend(captured(text, option, "secret value", has_digit));
    }
    if has(&["curl "]) {
        let user = regex!(r#"curl (?:[^\n]*? )??(?:-u|--user)[ =][\\"']*[^\s:"']+:([^\s"'\\]+)"#);
        found.extend(captured(text, user, "password", any));
    }
    if has(&["mysql", "mariadb"]) {
        let option =
            regex!(r#"(?:mysql|mariadb)[a-z]* (?:[^\n]{0,200}? )??-p[\\"']*([^\s"'\\]{4,})"#);
        found.extend(captured(text, option, "password", |value| {
            !regex!(r"^[0-9]+:[0-9]+$").is_match(value)
        }));
    }
    if has(&["ookie", "COOKIE"]) {
        let pair = regex!(r"(?i-u)(?:session|sid|auth)[a-z_-]*=([a-z0-9._~+/=%-]{8,})");
        for header in regex!(r"(?i-u:cookie)[\x22'\\]*:[^\n]*").find_iter(text) {
            let placed = |Secret { span, kind }| Secret {
                span: header.start() + span.start..header.start() + span.end,
                kind,
            };
            found.extend(
                captured(header.as_str(), pair, "session cookie", has_digit)
                    .into_iter()
                    .map(placed),
            );
        }
    }
    found
}

/// Values that only their name gives away: `DB_SECRET=…`, `"api_key": "…"`.
fn assigned(text: &str) -> Vec<Secret> {
    /// A value is judged by its start, which keeps this linear where one name follows another without a space.
    const JUDGED: usize = 256;
    const HARMLESS: [&str; 11] = [
        "PRIMARY",
        "FOREIGN",
        "SORT",
        "CACHE",
        "PARTITION",
        "PUBLIC",
        "IDEMPOTENCY",
        "EOS",
        "PAD",
        "FAIL_TO",
        "PASS_TO",
    ];
    let names = regex!(
        r#"(?x)
        (?: (?<variable>(?:_KEY|_PASS|_PWD|TOKEN)(?:_?[0-9]+)?|(?:SECRET|PASSWORD|PASSWD)(?:_KEY|_BASE|_?[0-9]+)*)
          | (?i-u:(?:api|access|secret|private|account|subscription)[_-]?key|secret|password|passwd
                 |(?:access|refresh|auth|api|session|bot)[_-]?token)
          | (?<vague>(?-u:\b)token) )
        (?<sign>(?:\\*["']\]?)?[\ \t]*(?::\ ?(?:str|string|String)\ ?=|[=:])[\ \t]*)"#
    );
    let mut secrets = Vec::<Secret>::new();
    // What follows a harmless value is searched too: `?access_token=$T&api_key=…`.
    for parts in names.captures_iter(text) {
        let (name, rest) = (
            text[..parts.get_match().start()].trim_end_matches('_'),
            parts.get_match().end(),
        );
        if secrets.last().is_some_and(|last| rest < last.span.end) {
            continue;
        }
        let Some((span, is_quoted)) =
            value_at(&text[..text.floor_char_boundary(rest + JUDGED)], rest)
        else {
            continue;
        };
        let (value, sign) = (&text[span.clone()], &parts["sign"]);
        let has_digit = value.contains(|c: char| c.is_ascii_digit());
        let is_password = regex!(r"^(?i-u:passw)").is_match(&parts[0]);
        let literal = match parts.name("variable") {
            // In work on language models, a token is more often a piece of text.
            _ if parts.name("vague").is_some() => {
                value.len() >= 16 && has_digit && !value.contains(' ')
            }
            Some(_) if sign == "=" => true,
            _ if is_password && is_quoted => true,
            _ if is_password
                && sign == ": "
                && is_setting(text, parts.get_match().start(), span) =>
            {
                true
            }
            // Elsewhere a bare word is prose or code: "password: required", `api_key=settings.key`.
            _ => value.len() >= 8 && (is_quoted || has_digit),
        };
        let code = !is_quoted
            && regex!(r"^=|^[A-Za-z_.]+[(\[]|^(?:process\.env|self|settings)\.").is_match(value);
        let is_count =
            parts[0].starts_with("TOKEN") && regex!(r"^[0-9][0-9_.]{0,9}$").is_match(value);
        let is_path = parts[0].starts_with("_KEY")
            && regex!(r"^(?:~|\.\.?)/|^/?[A-Za-z0-9_.-]+(?:/[A-Za-z0-9_.-]+)+\.[a-z]{2,5}$")
                .is_match(value);
        if literal
            && !code
            && !is_count
            && !is_path
            && !is_placeholder(value)
            && !HARMLESS.iter().any(|word| name.ends_with(word))
        {
            secrets.extend(value_at(text, rest).map(|(span, _)| Secret {
                span,
                kind: "secret value",
            }));
        }
    }
    secrets
}

/// Values that follow a credential's name in some other way: `ENV API_KEY …`, `getenv("API_KEY", "…")`, `<password>…`.
fn beside_name(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    if !regex!(r"(?i-u)[_-]key|apikey|_secret|_token|password").is_match(text) {
        return found;
    }
    // Such a place may hold any word, so the value must look drawn at random.
    let near = regex!(
        r#"(?xi-u) (?:(?:api|access|secret|private)[_-]?key|_secret|_password|_token) (?<suffix>(?:_[a-z0-9]{1,12}){0,3})
        (?: [\ \t"'\\,:=>(\]] | (?:\x1b|\\u001b|\\x1b)\[[0-9;]*[mk] | default | secretstr ){1,16}
        (?<value>[a-z0-9_+/-]{0,40}[a-z0-9]{16}[a-z0-9_+/=-]*)"#
    );
    for parts in near.captures_iter(text) {
        let is_about_one = regex!(r"(?i-u)_(?:id|hash|sha[0-9]*|digest|fingerprint|file|path)$")
            .is_match(&parts["suffix"]);
        let is_random = |value: &regex::Match| {
            let mut runs = value.as_str().split(['_', '-']);
            runs.any(|run| {
                run.len() >= 16
                    && run.contains(char::is_numeric)
                    && run.contains(char::is_alphabetic)
            })
        };
        let value = parts
            .name("value")
            .filter(|value| !is_about_one && is_random(value) && !is_placeholder(value.as_str()));
        found.extend(value.map(|value| Secret {
            span: value.range(),
            kind: "secret value",
        }));
    }
    if text.contains("value") {
        let pair = regex!(
            r#"(?x) name[\\"']*:[\ \\"']*[A-Z0-9_]*(?:API_KEY|ACCESS_KEY|SECRET|SECRET_KEY|PASSWORD|_TOKEN)
            (?:[\s"',]|\\[rn]?){1,40} value[\\"']*:[\ \\"']*([^\s"'\\]{4,})"#
        );
        found.extend(captured(text, pair, "secret value", |_| true));
    }
    if text.contains("assword>") {
        found.extend(captured(
            text,
            regex!(r"<[Pp]assword>([^\s<]{4,})<"),
            "password",
            |_| true,
        ));
    }
    found
}

/// Whether `name: value` fills a line, as in YAML, and the value names no type or state.
fn is_setting(text: &str, name: usize, value: Range<usize>) -> bool {
    let before = &text[text.floor_char_boundary(name.saturating_sub(80))..name];
    regex!(r"(?:^|\n|\\n|\| )[ \t-]*[A-Za-z_]*$").is_match(before)
        && regex!(r"^[ \t]*(?:$|[\r\n]|\\[rn])").is_match(&text[value.end..])
        && !regex!(r"(?i)(?:str|string|bytes|field|text|password|required|optional|missing|invalid|empty|hidden)$")
            .is_match(&text[value])
}

/// The value that starts at an offset, and whether it is in quotes.
fn value_at(text: &str, offset: usize) -> Option<(Range<usize>, bool)> {
    let parts = regex!(r#"^(?:\\*"([^"\\\n]{4,})|\\*'([^'\\\n]{4,})|((?:[^\s"'`\\]|\\+/){4,}))"#)
        .captures(&text[offset..])?;
    let quoted = parts.get(1).or(parts.get(2));
    let found = quoted.or(parts.get(3))?;
    let (start, value) = (
        offset + found.start(),
        found
            .as_str()
            .trim_end_matches([',', ';', ')', '}', ']', '.']),
    );
    Some((start..start + value.len(), quoted.is_some()))
}

fn is_placeholder(value: &str) -> bool {
    regex!(
        r"(?x)^(?: \$[{(] | \$[A-Z_]+$ | \$[a-z_]+$ | [<{\[…] | %[A-Z_(] | [*.xX_-]*$ | [a-z-]*(?:\.\.\.|…)?-$ | [a-z-]+…
          | (?i-u:your[_-]|(?:must|should|cannot|is)\ |(?:none|null|undefined|true|false|password|redacted)$) | [A-Z_]+_(?:KEY|SECRET|TOKEN)$ )"
    )
    .is_match(value)
}

#[cfg(test)]
mod tests {
    use super::mask;

    /// Built here, so that no scanner takes this file for a leak.
    fn filler(length: usize) -> String {
        "Qz7Lm2Xv9Kp4".chars().cycle().take(length).collect()
    }

    #[test]
    fn credentials_are_masked_wherever_they_stand() {
        let prefixes = "sk-ant-api03- sk-proj- sk- sk-or-v1- gsk_ xai- hf_ ghp_ github_pat_ xoxb-1- AIza ya29.";
        let mut keys: Vec<_> = prefixes
            .split(' ')
            .map(|prefix| format!("{prefix}{}", filler(40)))
            .collect();
        keys.push(format!("AKIA{}", filler(16).to_uppercase()));
        keys.push(format!("eyJ{0}.eyJ{0}.{0}", filler(20)));
        for key in keys {
            for (before, after) in [
                ("", ""),
                ("use ", "."),
                (r#"{"a":"x\n"#, r#"\n"}"#),
                ("?k%3D", "&b"),
                ("密钥", "。"),
            ] {
                assert_eq!(
                    mask(&format!("{before}{key}{after}")).0,
                    format!("{before}[REDACTED]{after}")
                );
            }
        }
    }

    #[test]
    fn values_are_masked_by_their_context() {
        let contexts = [
            ("Authorization: Bearer ", "\n"),
            ("postgres://app:", "@db/main"),
            (r"https:\/\/app:", r"@db\/main"),
            ("export STRIPE_KEY=", " && run"),
            (r#"{"command": "APP_SECRET=\""#, r#"\" run"}"#),
            (r#"{\"api_key\": \""#, r#"\"}"#),
            ("aws_secret_access_key = ", ""),
            ("x-api-key: ", ""),
            ("TOKEN=", ""),
            ("SECRET_KEY_BASE=", ""),
            ("API_KEY_2=", ""),
            ("SEND_TO_TOKEN=", ""),
            ("?access_token=${T}&api_key=", ""),
            ("CACHE_KEY=users;APP_SECRET=", ""),
            ("A_KEY=read(x),B_KEY=", ""),
            (r#"os.environ["AZURE_API_KEY"] = ""#, "\""),
            ("headers['x-api-key'] = '", "'"),
            ("api_key: str = \"", "\""),
            ("const API_KEY: string = \"", "\";"),
            (r#"{"token": ""#, "\"}"),
            ("https://example.com/x?token=", ""),
            ("curl -s -u admin:", " https://example.com"),
            ("run --api-key ", " now"),
            ("Cookie: theme=dark; session=", "; a=b"),
            ("git clone https://", "@github.com/a/b"),
            ("aws configure set aws_secret_access_key ", ""),
            ("MISTRAL_API_KEY_PROD=", ""),
            ("ENV MISTRAL_API_KEY ", "\n"),
            (r#"os.getenv("AZURE_API_KEY", ""#, "\")"),
            ("Client(api_key=SecretStr(\"", "\"))"),
            ("apiKey := \"", "\""),
            ("'api_key' => '", "'"),
            ("\x1b[01;31mX_API_KEY\x1b[m\x1b[K=", ""),
            (r#"{"name": "MISTRAL_API_KEY", "value": ""#, "\"}"),
            ("mysql -uroot -p", " db"),
        ];
        for (before, after) in contexts {
            assert_eq!(
                mask(&format!("{before}{}{after}", filler(24))).0,
                format!("{before}[REDACTED]{after}")
            );
        }
    }

    #[test]
    fn a_password_may_be_a_plain_word() {
        for (before, after) in [
            ("<password>", "</password>"),
            ("- name: DB_PASSWORD\n  value: ", "\n"),
            (r#"{"password": ""#, "\"}"),
            ("db:\n  password: ", "\n"),
            (r"env:\n  DB_PASSWORD: ", r"\n"),
        ] {
            assert_eq!(
                mask(&format!("{before}tulip{after}")).0,
                format!("{before}[REDACTED]{after}")
            );
        }
    }

    #[test]
    fn a_password_or_a_secret_may_look_like_a_path() {
        assert_eq!(
            mask("DB_PASSWORD=./tulip APP_SECRET=a/b.cd").0,
            "DB_PASSWORD=[REDACTED] APP_SECRET=[REDACTED]"
        );
    }

    #[test]
    fn a_password_in_a_url_may_hold_a_slash() {
        assert_eq!(
            mask("postgres://app:ab/cd@db/x").0,
            "postgres://app:[REDACTED]@db/x"
        );
    }

    #[test]
    fn a_private_key_goes_whole_even_when_escaped_or_cut_off() {
        let edge = |word: &str| format!("-----{word} RSA PRIVATE KEY-----");
        for gap in ["\n", "\\n", "\n   12→"] {
            let cut = [edge("BEGIN"), filler(64), filler(64)].join(gap);
            assert_eq!(
                mask(&format!("a {cut}{gap}{} b", edge("END"))).0,
                "a [REDACTED] b"
            );
            assert_eq!(
                mask(&format!("a {cut} and so on")).0,
                "a [REDACTED] and so on"
            );
        }
    }

    #[test]
    fn hashes_ids_and_code_survive() {
        let harmless = [
            "commit 3ea751c087f32b16e039a2233dd6eefecef325d5 in 550e8400-e29b-41d4-a716-446655440000",
            "toolu_01A09q90qw90lq917835lq9 call_Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4 task-Qz7Lm2Xv9Kp4Qz7Lm2Xv9Kp4",
            "API_KEY=$OPENAI_API_KEY API_KEY=os.environ['K'] API_KEY=[REDACTED] API_KEY=<yours> api_key=settings.key",
            "PRIMARY_KEY=customer_id, FAIL_TO_PASS=test_1, max_tokens: 100000000, password: required, http://host:8080/a@b",
            "class Login:\n    password: SecretStr\n    api_key: str = os.getenv('K')\nIt asked for the password: twice\n",
            r#"{"token": "Hello", "eos_token": "<|end|>"} --password required, curl -u admin:$PASSWORD"#,
            "the bearer token-refresh-logic broke; git@github.com:a/b; postgres://app:${PASSWORD}@db",
            "Authorization: Bearer undefined, http://localhost:8080?to=a@example.com http://[::1]:80/a@b",
            r#"{"password": "must be longer"} MAX_TOKEN=4096 S3_KEY=reports/q1.csv SSH_KEY=~/.ssh/id mysql --port 1 -p"#,
            "API_KEY_SHA256 3ea751c087f32b16e039a2233dd6eefecef325d5, get_api_key(AuthenticationProviderFactory)",
        ];
        for text in harmless {
            assert_eq!(mask(text), (text.into(), 0));
        }
    }
}
