//! The flags that many commands share.

#[derive(clap::Args)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_name = "FORMAT", value_parser = ["text", "json"], default_value = "text", ignore_case = true, display_order = 800)]
    format: String,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", display_order = 801)]
    json: bool,
}

impl Output {
    pub fn is(&self, format: &str) -> bool {
        if self.json {
            format == "json"
        } else {
            self.format.eq_ignore_ascii_case(format)
        }
    }

    pub fn is_json(&self) -> bool {
        self.is("json")
    }
}

/// For `#[command(mut_arg("format", …))]`, where a command has more formats than text and JSON.
pub fn formats(names: &'static [&'static str]) -> impl FnOnce(clap::Arg) -> clap::Arg {
    move |format| {
        format.value_parser(clap::builder::PossibleValuesParser::new(
            names.iter().copied(),
        ))
    }
}
