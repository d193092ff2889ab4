//! Values that their place gives away: headers, URLs, commands, SQL and files of logins.

use regex::{Match, Regex};

use super::random::is_random;
use super::{Secret, name, value};
use crate::text::regex;

/// Random values in places that hold nothing but credentials.
pub fn sure(text: &str) -> Vec<Secret> {
    let mut found = Secrets::new(text);
    if text.contains("uthorization") {
        let header =
            regex!(r#"(?-u)uthorization[\\"']*[:=][ \\"']*(?:Bearer|Basic) +([\w.~+/=-]{16,})"#);
        found.add(header, "bearer token", |value| is_random(value, 16));
    }
    if text.contains('@') && text.contains("://") {
        let password = regex!(r#"://[A-Za-z0-9_.-]*:([A-Za-z0-9_%+=.~!*-]+)@"#);
        found.add(password, "password in a URL", |value| is_random(value, 12));
    }
    let secrets = found.secrets.into_iter();
    secrets.map(Secret::never_allowed).collect()
}

pub fn eager(text: &str) -> Vec<Secret> {
    let mut found = Secrets::new(text);
    found.in_headers();
    found.in_cookies();
    found.in_urls();
    found.in_commands();
    found.in_answers();
    found.in_code();
    found.in_files();
    found.in_kubernetes_secrets();
    found.secrets
}

struct Secrets<'a> {
    text: &'a str,
    secrets: Vec<Secret>,
}

fn any(_: &str) -> bool {
    true
}

fn is_no_word(value: &str) -> bool {
    value::is_more_than_words(value) || is_random(value, 12)
}

/// Whether it was drawn at random, or chosen to pass the rules for a password.
fn is_made_up(value: &str) -> bool {
    let has_symbol = value.contains(['!', '#', '%', '^', '*']);
    let is_password = has_symbol && value::is_like_a_password(value);
    (is_password || is_random(value, 12))
        && !value.starts_with('-')
        && !value::is_path(value)
        && !value::is_placeholder(value)
}

impl<'a> Secrets<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            secrets: Vec::new(),
        }
    }

    /// Takes what the pattern's group holds, unless that is a placeholder.
    fn add(&mut self, pattern: &Regex, kind: &'static str, fits: fn(&str) -> bool) {
        for parts in pattern.captures_iter(self.text) {
            if let Some(value) = parts.iter().skip(1).flatten().next()
                && fits(value.as_str())
                && !value::is_placeholder(value.as_str())
            {
                self.secrets.push(Secret::new(value.range(), kind));
            }
        }
    }

    /// As [`Self::add`], in one part of the text.
    fn add_within(
        &mut self,
        part: Match,
        pattern: &Regex,
        kind: &'static str,
        fits: fn(&str) -> bool,
    ) {
        let mut inside = Secrets::new(part.as_str());
        inside.add(pattern, kind, fits);
        for Secret { span, .. } in inside.secrets {
            let span = part.start() + span.start..part.start() + span.end;
            self.secrets.push(Secret::new(span, kind));
        }
    }

    /// A pattern is compiled only once there is a sign that it could match.
    fn has(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.text.contains(sign))
    }

    fn in_headers(&mut self) {
        if !regex!(r"(?i-u)authorization|bearer|basic ").is_match(self.text) {
            return;
        }
        let header = regex!(
            r#"(?i-u)authorization[\\"'\]]* ?(?:[:=,]|=>)[ \\"'\[]*(?:[a-z-]{3,16} +(?:token=[\\"]*)?)?([\w.~+/=:|-]{8,})"#
        );
        self.add(header, "bearer token", |value| {
            let is_scheme = value.starts_with("AWS4-") || value.starts_with("Credential=");
            is_no_word(value) && !is_scheme && !value::is_path(value)
        });
        let bearer = regex!(r"(?i-u)bearer(?: +|%20)([\w.~+/=|-]{15,}[\w=-])");
        self.add(bearer, "bearer token", is_no_word);
        let basic = regex!(r"Basic ([A-Za-z0-9+/]{12,}=*)");
        self.add(basic, "bearer token", |value| is_random(value, 12));
    }

    fn in_cookies(&mut self) {
        if !self.has(&["ookie", "COOKIE"]) {
            return;
        }
        let pair = regex!(r"(?i-u)(?:sess|sid|auth|token|jwt|remember)[\w.-]*=([\w.~+/=%:-]{8,})");
        for header in regex!(r#"(?i-u:cookie)[\\"']*[: ][^\n]*"#).find_iter(self.text) {
            self.add_within(header, pair, "session cookie", is_no_word);
        }
    }

    /// Every value under `data` is a secret in base64, whatever its name.
    fn in_kubernetes_secrets(&mut self) {
        if !self.has(&["kind: Secret", "Secret\"", "Secret\\\""])
            || !regex!(r#"kind[\\"]*: ?[\\"]*Secret\b"#).is_match(self.text)
        {
            return;
        }
        let data = regex!(
            r#"(?x-u)(?:\b|\\n)data[\\"]*:\ ?\{?
              (?: (?:[\s",]|\\[rn]?)+ [\w.-]+[\\"]*:\ ?[\\"]*[A-Za-z0-9+/]+=* )+"#
        );
        let value = regex!(r#":[ \\"]*([A-Za-z0-9+/]{6,}=*)"#);
        for block in data.find_iter(self.text) {
            self.add_within(block, value, "secret value", |value| {
                value.len().is_multiple_of(4) && !regex!("^[A-Z]?[a-z]+$").is_match(value)
            });
        }
    }

    fn in_urls(&mut self) {
        if self.has(&["@"]) {
            let password = regex!(r#":\\*/\\*/[^\s/:@"'\\\[]*:([^\s/"'\\]+|[^\s@"'\\]{1,64})@"#);
            self.add(password, "password in a URL", |value| {
                !regex!(r"^[0-9]*(?:/|[?#].*=)|^(?i-u:port/|pass$|pwd$)").is_match(value)
            });
            let user = regex!(r":\\*/\\*/([A-Za-z0-9_-]{20,})(?::|:x-oauth-basic)?@");
            self.add(user, "token in a URL", is_no_word);
            let login = regex!(
                r#"(?:[a-z]:|thin:[A-Za-z_]+/)([^\s:/"'@]{4,64})@tcp\(|thin:[A-Za-z_]+/([^\s@]{4,64})@"#
            );
            self.add(login, "password in a URL", any);
        }
        if self.has(&["ig=", "ignature=", "code=", "hmac=", "appid="]) {
            let signed = regex!(
                r"(?i-u)(?:[?&;]|\\u0026|, ?)(?:sig|(?:x-[a-z]+-|oauth_)?signature|code|hmac|appid)=([\w%+/=~.-]{16,})"
            );
            self.add(signed, "signature", |value| is_random(value, 16));
        }
        if self.has(&["alchemy.com/", "infura.io/"]) {
            let key = regex!(r"(?-u)(?:alchemy\.com|infura\.io)/(?:ws/)?v[23]/([\w-]{20,})");
            self.add(key, "token in a URL", any);
        }
        if self.has(&["hook"]) {
            let webhook = regex!(
                r"(?-u)(?:/api/webhooks/\d+/|/IncomingWebhook/|hooks\.[a-z.]+/(?:hooks/catch|triggers)/)([\w/-]{12,})"
            );
            self.add(webhook, "token in a URL", is_no_word);
        }
    }

    fn in_commands(&mut self) {
        if self.has(&["curl ", "http "]) {
            let user = regex!(
                r#"(?:\s|\\n)(?:-[a-zA-Z]{0,3}u|-a|--(?:proxy-)?user|--auth)[ =]?[\\"']*[^\s:"'=-][^\s:"'=]*:([^\s"'\\]{4,})"#
            );
            self.add(user, "password", |value| !is_ports_or_ids(value));
        }
        if self.has(&[" -p", " -P ", " -a ", " -w ", " -t ", " -N "]) {
            let known = regex!(
                r#"(?x)(?: (?:(?:mysql|mariadb)[a-z]*|(?:^|[^.])(?:7z[az]?|rar))\ (?:[^\n]{0,200}?\ )??-p
                  | (?:sshpass|mongo(?:sh|dump|restore)?|\ login)\ (?:[^\n|;&]{0,120}?\ )??-p\ ?
                  | (?:(?:^|[^.])zip|sqlcmd|bcp|ipmitool|mosquitto_[ps]ub)\ (?:[^\n|;&]{0,120}?\ )??-P\ 
                  | redis-cli\ (?:[^\n|;&]{0,120}?\ )??-a\ | ldap[a-z]+\ (?:[^\n|;&]{0,120}?\ )??-w\ 
                  | ssh-keygen\ (?:[^\n|;&]{0,120}?\ )??-[NP]\ 
                  | codecov(?:cli|\.io/bash\))?\ (?:[^\n|;&]{0,120}?\ )??-t\ ) [\\"']*([^\s"'\\]{4,})"#
            );
            self.add(known, "password", |value| !is_ports_or_ids(value));
            let other = regex!(r#" -[pPw] [\\"']*([^\s"'\\/=:]{8,})(?:[\s"'\\]|$)"#);
            self.add(other, "password", |value| {
                is_made_up(value) && value::is_chosen(value)
            });
        }
        if regex!("login|add_user |net user |SecureString |smbclient ").is_match(self.text) {
            let argument = regex!(
                r#"(?x)(?: [\ .]login[\ =] | (?:add_user|net\ user)\ \S+\ | ConvertTo-SecureString\ (?:-String\ )?
                  | \ -U\ [^\s%]+% ) [\\"']*([^\s"'\\]{8,})"#
            );
            self.add(argument, "password", is_made_up);
        }
        if self.has(&["sqlplus ", "sqlldr ", "expdp ", "impdp ", "rman "]) {
            let login = regex!(
                r#"(?x)(?:sqlplus|sqlldr|expdp|impdp|rman\ target)\ (?:-[A-Za-z]+\ )*(?:userid=)?
                  [\\"']*[A-Za-z][A-Za-z0-9_]*/([^\s@"'\\]{4,})"#
            );
            self.add(login, "password", any);
        }
        if self.has(&[
            "pass:", "htpasswd", "chpasswd", "-stdin", "-token", "sudo -S",
        ]) {
            let given = regex!(
                r#"(?x) -pass(?:in|out)?\ pass:([^\s"'\\]+)
                  | htpasswd\ -[a-zA-Z]*b[a-zA-Z]*\ \S+\ \S+\ [\\"']*([^\s"'\\]+)
                  | echo\ (?:-n\ )?[\\"']*(?:[a-z]+:)?([^\s"'\\]+)[\\"']*\ ?\|\ ?(?:(?:sudo\ )?chpasswd|sudo\ -S|[^\n|]{0,120}--(?:password-stdin|with-token))"#
            );
            self.add(given, "password", any);
        }
    }

    /// What a shell printed when it was asked for a secret variable or file.
    fn in_answers(&mut self) {
        if !self.has(&["echo ", "printenv ", "cat "]) {
            return;
        }
        let asked = regex!(
            r#"(?:echo [\\"]*\$\{?|printenv |cat [~A-Za-z0-9_./-]*?)([A-Za-z0-9_.-]+)[}\\"]*(?:\r?\n|\\n)([^\s"'\\]{8,})"#
        );
        for parts in asked.captures_iter(self.text) {
            let answer = parts.get(2).expect("the group is not optional");
            if name::classify(&parts[1]).is_some() && is_made_up(answer.as_str()) {
                self.secrets
                    .push(Secret::new(answer.range(), "secret value"));
            }
        }
    }

    fn in_code(&mut self) {
        if self.has(&["("]) {
            let call = regex!(
                r#"(?i-u:client|connect(?:ion)?|login|auth|credentials?|sign|hmac(?:\.new)?|jwt\.\w+)\([^()\n]*"#
            );
            if call.is_match(self.text) {
                let argument = regex!(r#"[(,] ?b?\\*["']([^\s"'\\]{8,})"#);
                for call in call.find_iter(self.text) {
                    self.add_within(call, argument, "secret value", is_made_up);
                }
            }
        }
        if regex!(r"(?i-u)identified |password ").is_match(self.text) {
            let sql = regex!(
                r#"(?i-u:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+|role \w+) password) +\\*["']([^"'\\\n]+)|IDENTIFIED BY ([^\s;"'\\]{4,})"#
            );
            self.add(sql, "password", |value| !value::is_prose(value));
        }
        if self.has(&["auth=", "Auth(", "login(", "Credential("]) {
            let login = regex!(
                r#"(?:auth=|Auth|login|Credential)\([^\s,()]{1,80}, ?\\*["']([^\s"'\\]{4,})"#
            );
            self.add(login, "password", any);
        }
    }

    fn in_files(&mut self) {
        if self.has(&["login ", "requirepass", "masterauth"]) {
            let netrc = regex!(
                r#"(?:machine \S+|default)(?:\s|\\[nt])+login \S+(?:\s|\\[nt])+password +([^\s"'\\]+)|(?:requirepass|masterauth) +[\\"']*([^\s"'\\]{4,})"#
            );
            self.add(netrc, "password", any);
        }
        if self.has(&[":5432:"]) {
            let pgpass = regex!(r#":5432:[A-Za-z0-9_*-]+:[A-Za-z0-9_-]+:([^\s"'\\]{4,})"#);
            self.add(pgpass, "password", any);
        }
        if self.has(&["AKIA", "ASIA"]) {
            let pair = regex!(r#"A[KS]IA[A-Z0-9]{16}[\s,:"'\\|]{1,8}([A-Za-z0-9+/]{40,})"#);
            self.add(pair, "AWS key", any);
        }
    }
}

/// As in `docker run -p 80:80 -u 1000:1000`.
fn is_ports_or_ids(value: &str) -> bool {
    regex!(r"^[0-9]{1,5}(?::[0-9]{1,5})?$").is_match(value)
}
