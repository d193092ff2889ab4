//! Tells by what a file says how likely it holds a prompt.

use hcl_base::markdown;
use hcl_base::text::regex;

use super::extract;

const TEXT: [&str; 13] = [
    "md", "mdx", "txt", "j2", "jinja", "jinja2", "tpl", "tmpl", "hbs", "mustache", "liquid",
    "prompt", "prompty",
];

/// What speaks for a file as a prompt.
pub struct Signs {
    /// The sentences that address the model.
    addresses: usize,
    pub gives_role: bool,
    has_path_word: bool,
    /// Its path, a key or a variable says "system prompt".
    names_system: bool,
    defines_tool: bool,
    /// Its code calls a whole passage a prompt.
    names_passage: bool,
    /// Less than a quarter of the file is prose.
    is_mostly_code: bool,
    /// The key of a data file that has only one prompt among its settings.
    pub key: Option<String>,
}

impl Signs {
    /// In code, a "prompt" is as often what a shell or a dialog shows to a person.
    pub fn is_for_a_model(&self, file: &str) -> bool {
        !extract::is_source(file) || self.gives_role || self.names_system
    }

    /// Whether all that the file says can be taken for prompt text, unseen.
    pub fn is_mostly_prompt(&self) -> bool {
        !self.is_mostly_code || self.has_path_word
    }

    /// Whether it is a program that speaks to its user, for all that can be told.
    pub fn is_doubtful(&self) -> bool {
        let has_prompt = self.gives_role || self.names_system || self.names_passage;
        !self.is_mostly_prompt() && !has_prompt
    }

    /// Higher for a file that is more likely the agent's main prompt.
    pub fn weight(&self) -> f64 {
        let points = 2 * u8::from(self.gives_role || self.names_passage)
            + 2 * u8::from(self.has_path_word)
            + u8::from(self.names_system)
            + u8::from(self.defines_tool);
        f64::from(points) + (self.addresses as f64).ln_1p()
    }
}

/// Whether a file is of a kind that can hold a prompt.
pub fn may_hold(file: &str) -> bool {
    is_text(file) || extract::holds_strings(file) || extract::is_source(file)
}

pub fn is_text(file: &str) -> bool {
    TEXT.contains(&extract::extension(file).as_str()) || is_bare_text(file)
}

/// A file without an ending is text where its folder is named for prompts.
fn is_bare_text(file: &str) -> bool {
    let mut parts = file.rsplit('/');
    let name = parts.next().unwrap_or_default();
    let folder = parts.next().unwrap_or_default();
    let housekeeping = regex!(
        r"(?xi-u) ^(?: (?:make|docker|just|rake|gem|proc)file | build | licen[sc]e[\w-]* | copying | notice
        | readme | changelog | authors | (?:code)?owners | version )$"
    );
    !name.contains('.') && has_path_word(&format!("{folder}/")) && !housekeeping.is_match(name)
}

/// `None` for a file that does not read as a prompt.
pub fn signs(file: &str, content: &str) -> Option<Signs> {
    if is_text(file) {
        in_text(file, content)
    } else if extract::is_source(file) {
        in_code(file, content)
    } else {
        in_data(file, content)
    }
}

/// As [`signs`], for a text that is kept with prompts. It needs no role and no telling name.
pub fn signs_among_prompts(file: &str, content: &str) -> Option<Signs> {
    let signs = of_prose(file, content);
    (signs.addresses > 0 && !content.starts_with("#!/")).then_some(signs)
}

fn in_text(file: &str, content: &str) -> Option<Signs> {
    let is_script = content.starts_with("#!/");
    if is_script {
        return None;
    }
    let start = markdown::frontmatter(content).map_or(0, |(_, start)| start);
    let text = &content[start..];
    // A page that quotes a prompt further down is none itself.
    let opens_with_role = gives_role(&text[..text.floor_char_boundary(400)]);
    if !opens_with_role && !has_path_word(file) {
        return None;
    }
    let signs = of_prose(file, text);
    let fewest = if signs.has_path_word { 1 } else { 3 };
    (signs.addresses >= fewest).then_some(signs)
}

fn in_code(file: &str, code: &str) -> Option<Signs> {
    let constant = regex!(
        r#"(?x-u) (?: PROMPT | (?i:system_?(?:prompt|message|instructions?)) )
        (?: :\ *[&'\w\ ]+ )? \ *:?[=:]\s* (?:[\w.]*[(\[]\s*)? [fr]?\#*["'`]"#
    );
    let variable = regex!(r#"(?i-u)(?:prompt|instructions) *:?[=:][\s(\[]*[fr]?["'`]"#);
    let has_constant = constant.is_match(code);
    let names_passage = names_passage(code);
    let has_variable = variable.is_match(code);
    // A short value may be a label, and the file's other sentences may be said to a person.
    let has_piece = has_variable && speaks_to_model(code);
    let is_named =
        has_constant || names_passage || has_piece || names_role(code) || has_path_word(file);
    let defines_tool = defines_tool(code);
    // Parsing is what takes the time, and most files need none.
    if !(is_named || defines_tool || gives_role(code)) {
        return None;
    }
    let prose = extract::written(code, file, None, None).ok()?.lines.text();
    let mut signs = of_prose(file, &prose);
    signs.names_system |= names_system(code);
    signs.defines_tool = defines_tool;
    signs.names_passage = names_passage;
    signs.is_mostly_code = 4 * prose.len() < code.len();
    // "You are the owner" may be said to a person.
    let opens_with_role = regex!(r"(?m-u)^\s*You(?: are|'re) (?:an? |[A-Z]\w+, )").is_match(&prose);
    signs.gives_role &= is_named || has_variable || signs.names_system || opens_with_role;
    let fewest = match (signs.gives_role, is_named || signs.names_system) {
        _ if has_constant || names_passage => 1,
        (true, true) => 1,
        (true, false) if has_variable => 1,
        (true, false) => 3,
        (false, _) if is_named || defines_tool => 4,
        (false, _) => return None,
    };
    (signs.addresses >= fewest).then_some(signs)
}

/// Whether a long string, or several joined, is called a prompt or is sent as the system's message.
fn names_passage(code: &str) -> bool {
    let passage = regex!(
        r#"(?xi-u) (?: (?:prompt|instructions)\ *[:+]?[=:] | ["']system["'],\s*(?:["']?content["']?\ *[=:])? )
        (?: \s | [(\[] | [\w.]*(?:dedent|format!|sprintf|template)\( )* [fr]?\#*
        (?u-i: (?:"""|''')[^"']{30} | `[^`]{80} | "[^"\n]{80} | '[^'\n]{80} | "[^"\n]{20,}"[\s+]+f?" )"#
    );
    passage.is_match(code)
}

/// Whether a string of several lines is called a role. A database has roles too, so this says less
/// than "prompt" does.
fn names_role(code: &str) -> bool {
    let role = regex!(
        r#"(?xi-u) (?:role|persona|backstory) (?::\ *\w+)? \ *[=:] [\s(]* (?:[\w.]*dedent\(\s*)? [fr]?(?:"""|'''|`)"#
    );
    role.is_match(code)
}

/// Whether code builds a chat's messages, or holds a model.
fn speaks_to_model(code: &str) -> bool {
    let chat = regex!(
        r#"(?xi-u) role["']?\ *[:=]\ *["'](?:system|user)["'] | (?:system|human|user)message\( | \bllm[.(]"#
    );
    chat.is_match(code)
}

/// A run's record repeats the prompt, and the model's answers address a reader too.
fn records_runs(file: &str, content: &str) -> bool {
    let place = regex!(
        r"(?xi-u) (?:^|[/_.-])(?:evals?|benchmarks?|results|outputs|runs|logs|trajectories|datasets?)(?:[_-][\w-]*)?/
        | (?:^|[/_.-])(?:results?|traj)\.\w+$ | 20\d\d-?\d\d-?\d\d[_T-]\d\d"
    );
    let measure = regex!(
        r#"(?xi-u) "(?:score|accuracy|latency\w*|elapsed\w*|(?:total|prompt|completion)_tokens)":\ *\d
        | "(?:finish_reason|stop_reason|ground_truth|expected_answer)":\ *""#
    );
    place.is_match(file) || measure.is_match(content)
}

fn in_data(file: &str, content: &str) -> Option<Signs> {
    if records_runs(file, content) {
        return None;
    }
    if !(has_path_word(file) || names_system(content) || gives_role(content)) {
        return None;
    }
    let is_prompt = |(key, text): &(String, String)| {
        // The last key names the text. A JSON Schema has `system_prompt.type`.
        let last_key = key.rsplit('.').next().unwrap_or_default();
        let is_named = has_path_word(file) || has_path_word(last_key) || key.ends_with("template");
        let fewest = if is_named { 2 } else { 3 };
        let reads_as_one = (is_named || gives_role(text)) && addresses(text) >= fewest;
        reads_as_one || (names_system(last_key) && !text.is_empty())
    };
    let strings = extract::data_strings(content, file).into_iter();
    let (keys, texts): (Vec<_>, Vec<_>) = strings.filter(is_prompt).unzip();
    let mut signs = of_prose(file, &texts.join("\n"));
    signs.names_system |= keys.iter().any(|key| names_system(key));
    signs.has_path_word |= signs.names_system;
    match &keys[..] {
        [] => return None,
        [only] => signs.key = Some(only.clone()),
        _ => {}
    }
    Some(signs)
}

fn of_prose(file: &str, prose: &str) -> Signs {
    Signs {
        addresses: addresses(prose),
        gives_role: gives_role(prose),
        has_path_word: has_path_word(file),
        names_system: names_system(file),
        defines_tool: false,
        names_passage: false,
        is_mostly_code: false,
        key: None,
    }
}

/// "You are a reviewer" and "You are Crush" give a role. "You're out of credits" is a message.
fn gives_role(text: &str) -> bool {
    let role = regex!(
        r"(?-u)You(?: are|'re| will be) (?:an? |the |\*\*|[A-Z][a-zA-Z]|[{%$]|(?:[a-z]+ ){0,5}assistant\b)|You will act as |Act as an? |(?:Y|, y)our (?:task|role|job|goal) is |(?u:你是一|あなたは)"
    );
    role.is_match(text)
}

/// How many sentences speak to the reader or give an order. A question is put to a person.
pub fn addresses(text: &str) -> usize {
    let address = regex!(
        r"(?xi-u) \b(?:you|your|never|always|do\ not|don't)\b
        | ^[[:punct:][:space:]0-9]*(?:act|analy[sz]e|answer|ask|avoid|be|call|check|describe|ensure|explain|extract|focus
            |follow|generate|give|identify|include|keep|make|only|output|prefer|provide|read|reply|respond
            |return|review|summari[sz]e|think|translate|use|write)\ [[:graph:]]
        | (?u:你|请|必须|不要|あなた|ください)"
    );
    let sentences = regex!(r"[^\n.!?。]+[.!?。]?").find_iter(text);
    let statements = sentences.filter(|sentence| !sentence.as_str().ends_with('?'));
    statements
        .filter(|sentence| address.is_match(sentence.as_str()))
        .count()
}

pub fn has_path_word(path: &str) -> bool {
    regex!(r"(?i-u)prompt|(?:^|[/_.-])(?:personas?[/_.-]|system\.(?:md|txt|j))").is_match(path)
}

fn names_system(text: &str) -> bool {
    let name =
        regex!(r"(?i-u)sys(?:tem)?[_.-]?(?:prompt|message|template|instruction)|/system\.\w+$");
    name.is_match(text)
}

pub fn defines_tool(code: &str) -> bool {
    let tool = regex!(
        r"(?m-u)^[ \t]*(?:@(?:\w+\.)*(?:function_)?tool\b|#\[tool\()|\bserver\.(?:registerT|t)ool\(|\bmcp\.NewTool\("
    );
    tool.is_match(code)
}
