//! What the command of a shell call does, as far as its programs tell.

use hcl_base::json::Loose;
use hcl_base::text::regex;
use serde_json::Value;

use super::Call;

pub struct Script {
    commands: Vec<Command>,
}

struct Command {
    /// Without the variables and wrappers before its program.
    text: String,
    /// What follows it: `&&`, `|`, `;` and the like, or nothing.
    joint: String,
}

impl Script {
    /// `None` for a call that has no command.
    pub fn of(call: &Call) -> Option<Self> {
        let Ok(arguments) = serde_json::from_str::<Value>(&call.arguments) else {
            return Some(Self::parse(&call.arguments));
        };
        match arguments.any(&["command", "cmd", "keystrokes"]) {
            Value::String(script) => Some(Self::parse(script)),
            Value::Array(words) => {
                let words: Vec<_> = words.iter().map(Loose::text).collect();
                Some(Self::parse(&words.join(" ")))
            }
            _ => None,
        }
    }

    fn parse(script: &str) -> Self {
        let in_shell =
            regex!(r#"(?s)^[!-~]*sh -l?c (?:'(.*)'|"(.*)"|(.*))$"#).captures(script.trim());
        let script = in_shell.map_or(script, |found| found.extract::<1>().1[0]);
        let command =
            regex!(r#"(?s)((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|>&|&>|[^;|&\n])+)(&&|\|\||[;|&\n]|$)"#);
        let prefix = regex!(
            r"(?x-u) ^(?: [\s(] | \w+=[!-~]* | (?:sudo|env|time|timeout\ \w+|xargs(?:\ -[!-~]+)*)\ )*
            (?:[\w./-]*/)?"
        );
        let mut commands = Vec::new();
        for found in command.captures_iter(script) {
            let text = prefix.replace(&found[1], "").trim().to_owned();
            if !text.is_empty() {
                let joint = found[2].to_owned();
                commands.push(Command { text, joint });
            }
        }
        Self { commands }
    }

    /// Whether it ends in a program that says "no" with exit code 1, as `grep` does.
    pub fn ends_in_question(&self) -> bool {
        self.commands.last().is_some_and(Command::is_question)
    }

    /// Whether the exit code may be that of a program which does work, as in `make && grep x log`.
    pub fn may_stop_in_work(&self) -> bool {
        let earlier = self.commands.iter().rev().skip(1);
        let mut chain = earlier.take_while(|command| matches!(&*command.joint, "&&" | "|"));
        chain.any(|command| command.joint == "&&" && !command.only_shows())
    }

    /// Whether all that it prints was written before, by something else.
    pub fn only_shows(&self) -> bool {
        !self.commands.is_empty() && self.commands.iter().all(Command::only_shows)
    }
}

impl Command {
    fn is_question(&self) -> bool {
        let question = regex!(
            r"(?x-u) ^(?: [efz]?grep | rg | ag | ack | diff | cmp | test | \[\[? | which | type
              | command\ -v | pgrep | pidof | lsof
              | git\ (?:-C\ [!-~]+\ |--no-pager\ )*
                (?:grep|diff|check-ignore|merge-base|config\ --get) )(?:\s|$)"
        );
        question.is_match(&self.text)
    }

    fn only_shows(&self) -> bool {
        let viewer = regex!(
            r"(?x-u) ^(?: z?cat | head | tail | less | more | nl | sed | awk | cut | sort | uniq | wc
              | jq | ls | find | cd | pwd | echo | sleep | open | view | journalctl
              | git\ (?:--no-pager\ )?(?:log|show) | gh\ \w+\ view
              | (?:docker|kubectl)\ (?:[!-~]+\ )*logs )(?:\s|$)"
        );
        viewer.is_match(&self.text) || self.is_question()
    }
}
