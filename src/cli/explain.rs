use super::Exit;
use super::terminal::{BOLD, Terminal, paint};
use super::values::{Output, formats};
use crate::diagnostic::Rule;
use crate::error::Result;
use crate::rules;

/// Say why a rule exists, and how to satisfy it
#[derive(clap::Args)]
#[command(mut_arg("format", formats(&["text", "json", "markdown"])))]
#[command(after_help = "Example:\n  hcl explain no-signal")]
pub struct Args {
    /// The rule's name; without one, all rules are listed
    rule: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let all: Vec<_> = rules::all().collect();
        match self.rule.as_deref().map(rules::named).transpose()? {
            Some(rule) if self.output.is_json() => terminal.json(rule),
            None if self.output.is_json() => terminal.json(&serde_json::json!({ "rules": all })),
            Some(rule) if self.output.is("markdown") => terminal.raw(&markdown(rule)),
            None if self.output.is("markdown") => terminal.raw(
                &all.iter()
                    .map(|rule| markdown(rule))
                    .collect::<Vec<_>>()
                    .join("\n"),
            ),
            Some(rule) => {
                let parts = parts(rule)
                    .map(|(label, text)| terminal.labelled(BOLD, label, &text))
                    .join("\n");
                terminal.print(&format!(
                    "{} ({} by default)\n\n{parts}",
                    paint(BOLD, rule.name),
                    rule.default.as_str()
                ))
            }
            None => {
                let row = |rule: &&Rule| {
                    let first = rule
                        .fires_when
                        .split_inclusive(". ")
                        .next()
                        .unwrap_or_default();
                    terminal.wrap(
                        first,
                        &format!("{:21}{:9}", rule.name, rule.default.as_str()),
                        &" ".repeat(30),
                    )
                };
                terminal.print(&all.iter().map(row).collect::<String>())
            }
        }?;
        Ok(Exit::Done)
    }
}

fn parts(rule: &Rule) -> [(&'static str, String); 4] {
    let (first, rest) = rule.fix.split_at(1);
    let fix = format!("{}{rest}.", first.to_uppercase());
    [
        ("Fires when", rule.fires_when.into()),
        ("Why", rule.reason.into()),
        ("Example", rule.example.into()),
        ("Fix", fix),
    ]
}

fn markdown(rule: &Rule) -> String {
    let parts = parts(rule)
        .map(|(label, text)| format!("- **{label}:** {text}\n"))
        .concat();
    format!(
        "## `{}`\n\n- **Default:** {}\n{parts}",
        rule.name,
        rule.default.as_str()
    )
}
