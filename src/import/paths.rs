//! The paths in a list of files, without the remarks around them.

use hcl_base::text::regex;

pub fn read(value: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for line in regex!(r"\n|<br\s*/?>|; ").split(value) {
        let line = regex!(r"\]\([^)]*\)|\s\([^)]*\)").replace_all(line, " ");
        let mut has_path = false;
        for word in regex!(r"`[^`]+`:?|[^\s,、`]+").find_iter(&line) {
            let word = word.as_str();
            if let Some(path) = path(word) {
                paths.push(path);
                has_path = true;
            }
            // What follows tells of the change, and may name other files.
            let starts_remark = word.ends_with(':') || ["—", "–", "-", "--"].contains(&word);
            if has_path && starts_remark {
                break;
            }
        }
    }
    paths
}

/// A word as a path from the project's top, if it is one.
pub fn path(word: &str) -> Option<String> {
    let is_code = word.starts_with('`');
    let unwrapped = regex!(r#"^(?:\*\*|[`"'\[(])+|(?:\*\*|[`"'\]):.])+$"#).replace_all(word, "");
    let place_in_file = regex!(r"(?:::|[:#]).*$");
    let path = place_in_file.replace(&unwrapped, "").replace('\\', "/");
    let path = path.strip_prefix("./").unwrap_or(&path);
    if path.starts_with(['/', '~']) || !regex!(r"^[\w.@+/\[\]-]+$").is_match(path) {
        return None;
    }
    let is_file_name = regex!(
        r"(?x)(?:^|/)(?:[^/]+\.(?:md[cx]?|txt|rst|json[cl5]?|ya?ml|toml|ini|cfg|xml|csv|html|css
        |py|ipynb|[cm]?[jt]sx?|rs|go|rb|java|kt|swift|c|h|cpp|cs|php|exs?|lua|sh|ps1|sql|j2|jinja2?
        |hbs|tmpl|prompty?|baml)|\.[a-z][\w.-]+|Dockerfile|Makefile)$"
    );
    let is_in_folder = regex!(r"/.*\.[A-Za-z]\w*$|\w/$").is_match(path);
    let is_path = is_file_name.is_match(path) || is_in_folder || (is_code && path.contains('/'));
    is_path.then(|| path.to_owned())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
