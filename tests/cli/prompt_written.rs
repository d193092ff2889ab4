//! Prompt text as it is written, and the files that it reaches. All the prompts are made up.

use hcl_base::tree::{RepoPath, Tree, WorkTree};
use hcl_prompt::written::{reach, text_of};

use crate::prompt::render;
use crate::support::*;

/// The lines that are not blank, each after its number.
#[track_caller]
fn written(content: &str, source: &str) -> Vec<String> {
    let (file, name) = hcl_prompt::source::Source::split(source);
    let lines = text_of(content, file, name).unwrap().0.into_iter();
    lines
        .filter(|(line, _)| !line.trim().is_empty())
        .map(|(line, origin)| format!("{} {}", origin.line, line.trim()))
        .collect()
}

const PYTHON: &str = r#""""Builds the prompt for us."""
TONE = "friendly"
RULES = ["Never guess a column.", "Ask."]
RULES.append("Cite each of your sources.")
OTHER = "This one is not used."

def build(user, strict):
    """A docstring is for people."""
    logger.info("building the prompt for %s", user)
    if not user:
        raise ValueError("there is no user here")
    text = (f"You are {TONE} to "
            f"{user.name}.\n")
    text += "Never promise a refund." if strict else "Be brief."
    return text + "\n".join(RULES)

@mcp.tool()
def search(query):
    """Searches all the orders."""
    print(ask(system="You rank the orders."), "is what it said")
"#;

#[test]
fn python_is_read_in_every_branch() {
    let rules = [
        "3 Never guess a column.",
        "3 Ask.",
        "4 Cite each of your sources.",
    ];
    let build = [
        "12 You are {TONE} to",
        "13 {user.name}.",
        "14 Never promise a refund.",
        "14 Be brief.",
    ];
    let tool = ["19 Searches all the orders.", "20 You rank the orders."];
    let whole = [&rules[..], &["5 This one is not used."], &build, &tool].concat();
    assert_eq!(written(PYTHON, "a.py"), whole);
    assert_eq!(
        written(&format!("\u{feff}{}", PYTHON.replace('\n', "\r\n")), "a.py"),
        whole
    );
    assert_eq!(
        written(PYTHON, "a.py#build"),
        [&["2 friendly"], &rules[..], &build].concat()
    );
    let error = text_of(PYTHON, "a.py", Some("RULE")).unwrap_err();
    assert!(error.message.contains("no string `RULE`"), "{error}");
}

#[test]
fn templates_inside_templates_are_read() {
    let code = r#"// Say nothing of this comment.
export const prompt = (o) => `You help ${o.name}.
${o.git ? `Never push to ${o.main}.
Commit in small steps.` : 'Do not use git.'}
Use ${o.win ? "cmd" : "bash"} for it.`;
console.warn("this is only logged");
if (!prompt) throw new Error("there is no prompt");
"#;
    let expected = [
        "2 You help ${o.name}.",
        "3 Never push to ${o.main}.",
        "4 Commit in small steps.",
        "4 Do not use git.",
        r#"5 Use ${o.win ? "cmd" : "bash"} for it."#,
    ];
    assert_eq!(written(code, "a.ts"), expected);
    assert_eq!(written(code, "a.ts#prompt"), expected);
}

#[test]
fn go_and_rust_strings_are_whole() {
    let go = r#"package a
const rules = `Run ` + "`go test`" + ` first.
Then stop.`
const other = "This one is not used."
func Prompt(name string) string {
	log.Printf("building it for %s", name)
	return "You help " + name + " today.\n" + rules
}
"#;
    let expected = [
        "2 Run `go test` first.",
        "3 Then stop.",
        "7 You help {name} today.",
    ];
    assert_eq!(written(go, "a.go#Prompt"), expected);
    assert!(text_of(go, "a.go", Some("Gone")).is_err());
    let rust = r##"const A: &'static str = r#"Say "no" when unsure."#;
fn b<'a>(c: char) -> String {
    assert!(c != '"', "this is a failure");
    format!("{A} Never guess \
        a column.")
}
#[cfg(test)]
mod tests {
    const C: &str = "only a test says this";
}
"##;
    let expected = [
        r#"1 Say "no" when unsure."#,
        "4 {A} Never guess",
        "5 a column.",
    ];
    assert_eq!(written(rust, "a.rs"), expected);
    assert_eq!(written(rust, "a.rs#b"), expected);
}

#[test]
fn data_gives_its_prose_and_a_capture_no_conversation() {
    let yaml = "model: big\nagent:\n  rules:\n    - Never guess a column.\n    - Ask.\ntools:\n  - description: Reads the rows of a table in full.\n  - description: Reads the rows of a table in part.\n";
    let rules = ["4 Never guess a column.", "5 Ask."];
    let tools = [
        "7 Reads the rows of a table in full.",
        "8 Reads the rows of a table in part.",
    ];
    assert_eq!(written(yaml, "a.yaml"), [rules, tools].concat());
    assert_eq!(written(yaml, "a.yaml#agent"), rules);
    assert_eq!(written(yaml, "a.yaml#model"), ["1 big"]);
    assert!(text_of(yaml, "a.yaml", Some("age")).is_err());

    let request = r#"{"system": "Be brief.", "messages": [{"role": "user", "content": "My card was stolen."}]}"#;
    assert_eq!(written(request, "a.json"), ["1 Be brief."]);
    for name in ["messages", "messages.0.content"] {
        assert!(text_of(request, "a.json", Some(name)).is_err());
    }
}

#[test]
fn every_document_of_a_yaml_file_is_read() {
    let yaml = "%YAML 1.2\n---\nsystem: Never guess the name of a column.\n--- # Next\n---\n\
        system: |\n  Never guess the name of a table.\n  ---\nreview: Say what the query leaves out.\n";
    let system = [
        "3 Never guess the name of a column.",
        "7 Never guess the name of a table.",
        "8 ---",
    ];
    let review = ["9 Say what the query leaves out."];
    for yaml in [yaml.to_owned(), yaml.replace('\n', "\r\n")] {
        assert_eq!(written(&yaml, "a.yaml"), [&system[..], &review].concat());
        assert_eq!(written(&yaml, "a.yaml#system"), system);
        assert_eq!(written(&yaml, "a.yaml#review"), review);
    }

    let repo = Repo::new();
    repo.write("prompts/agents.yaml", yaml);
    repo.hcl("prompt render prompts/agents.yaml#system")
        .ok()
        .says("a column")
        .says("a table");
    repo.commit("Add the agents");
    repo.replace("prompts/agents.yaml", "leaves out", "costs to run");
    repo.new_entry("Fix", &["--dry-run"])
        .ok()
        .says("Say what the query costs to run.");
    repo.write("prompts/agents.yaml", format!("{yaml}---\na: b: c\n"));
    repo.hcl("prompt render prompts/agents.yaml#system")
        .exits(2)
        .says("line 11");
}

#[test]
fn imports_are_expanded_once_and_never_from_code() {
    let repo = Repo::agent();
    repo.write(
        "CLAUDE.md",
        "Top.\n@docs/a.md\nSee @README.md, or ask me@x.md or `cat @x.md`.\n\n```\n@x.md\n```\n",
    );
    repo.write("docs/a.md", "A.\n@b.md\n");
    repo.write("docs/b.md", "B.\n@a.md\n@../CLAUDE.md\n");
    repo.write("README.md", "Read me.\n");
    repo.write("x.md", "Never imported.\n");
    let expected = "Top.\nA.\nB.\nSee @README.md, or ask me@x.md or `cat @x.md`.\n\n```\n@x.md\n```\n\nRead me.";
    assert_eq!(render(&repo, "CLAUDE.md"), expected);
    repo.commit("Instruct");
    repo.replace("docs/b.md", "B.", "Keep commits small.");
    repo.hcl("prompt diff CLAUDE.md")
        .ok()
        .says("+Keep commits small.");

    repo.write("AGENTS.md", "@x.md\n");
    assert_eq!(render(&repo, "AGENTS.md"), "@x.md");
    repo.write("CLAUDE.md", "@AGENTS.md\n@../above.md\n");
    assert_eq!(render(&repo, "AGENTS.md"), "Never imported.");
    repo.hcl("prompt render CLAUDE.md --strict")
        .exits(1)
        .says("outside the repository");
}

fn reached(tree: &dyn Tree, path: &str) -> String {
    let reach = reach(tree, &RepoPath::top().child(path));
    let mut all: Vec<_> = reach.files.iter().map(RepoPath::to_string).collect();
    all.extend(reach.references.iter().map(|path| format!("({path})")));
    all.extend(reach.links.iter().map(|(link, to)| format!("{link}>{to}")));
    all.join(" ")
}

#[test]
fn hundreds_of_imported_names_hide_no_prose() {
    let repo = Repo::agent();
    let names: Vec<_> = (0..300).map(|number| format!("TOOL_{number}")).collect();
    let constant = |name: &String| format!("export const {name} = 'x';\n");
    let list = names.join(", ");
    repo.write(
        "app/tools.ts",
        String::from_iter(names.iter().map(constant)),
    );
    repo.write(
        "app/rules.ts",
        "export const RULES = 'Never guess a column.';\n",
    );
    repo.write(
        "app/index.ts",
        "export * from './rules';\nexport * from './tools';\n",
    );
    repo.write(
        "app/main.ts",
        format!("import {{ RULES, {list} }} from './index';\nconst P = [RULES, {list}];\n"),
    );
    let top = repo.git("rev-parse --show-toplevel");
    let tree = WorkTree::new(top.trim().into());
    assert_eq!(reached(&tree, "app/main.ts"), "app/main.ts app/rules.ts");
}

#[cfg(unix)]
#[test]
fn symlinks_and_imported_constants_are_reached() {
    let repo = Repo::agent();
    repo.write(
        "AGENTS.md",
        "@notes/a.md and @docs/a.md and @package.json\n",
    );
    repo.write("docs/a.md", "Ask first.\n");
    repo.write("package.json", "{}\n");
    repo.write(
        "app/main.py",
        "from .rules import RULES\nfrom .version import VERSION\nP = RULES if x else VERSION\n",
    );
    repo.write(
        "app/rules.py",
        "RULES = 'Never guess a column.' if y else ''\n",
    );
    repo.write("app/version.py", "VERSION = '1.0'\n");
    repo.sh("ln -s AGENTS.md CLAUDE.md; ln -s docs notes; ln -s loop.md loop.md")
        .ok();
    let top = repo.git("rev-parse --show-toplevel");
    let tree = WorkTree::new(top.trim().into());
    let expected = "AGENTS.md docs/a.md (package.json) CLAUDE.md>AGENTS.md notes>docs";
    assert_eq!(reached(&tree, "CLAUDE.md"), expected);
    assert_eq!(reached(&tree, "notes"), "docs/a.md notes>docs");
    assert_eq!(reached(&tree, "loop.md"), "");
    assert_eq!(reached(&tree, "app/main.py"), "app/main.py app/rules.py");

    repo.commit("Link");
    repo.write("docs/a.md", "Ask twice.\n");
    repo.hcl("prompt diff CLAUDE.md")
        .ok()
        .says("-Ask first.")
        .says("+Ask twice.");
}

#[test]
fn a_source_may_be_a_code_file_a_glob_or_a_folder_of_prompts() {
    let repo = Repo::agent();
    repo.write("a.py", PYTHON);
    repo.write("skills/a/SKILL.md", "Never promise a refund.\n");
    repo.write("skills/b/SKILL.md", "Ask first.\n");
    repo.write("skills/__init__.py", "X = 1\n");
    repo.write("images/a.png", "x");
    repo.commit("Add");
    repo.replace("a.py", "Be brief.", "Be thorough.");
    repo.hcl("prompt diff a.py").ok().says("+Be thorough.");
    repo.hcl("prompt render a.py#gone").exits(2);
    repo.hcl("prompt render skills/__init__.py")
        .exits(2)
        .says("no named strings");
    for source in ["skills", "'skills/*/SKILL.md'"] {
        repo.hcl(&format!("prompt lint {source}"))
            .ok()
            .says("linted 2 prompts");
    }
    repo.hcl("prompt render skills")
        .exits(2)
        .says("skills/b/SKILL.md");
    for source in ["images", "'gone/*.md'"] {
        repo.hcl(&format!("prompt lint {source}"))
            .exits(2)
            .says("holds no sections");
    }
}

#[test]
fn an_include_in_a_fence_is_an_example() {
    let repo = Repo::folder();
    let text = "<sass>\n```scss\n@include a;\n```\n</sass>\n\n- ~~~\n  @include b;\n  ~~~";
    repo.write("a.md", format!("{text}\n\n@include b.md\n"));
    repo.write("b.md", text);
    assert_eq!(render(&repo, "a.md --strict"), format!("{text}\n\n{text}"));
    repo.hcl("prompt lint a.md").never_says("-include");
}

#[test]
fn jinja_strips_white_space_around_an_include() {
    let repo = Repo::folder();
    repo.write("p.j2", "P\n");
    for (left, right, expected) in [
        ("-", "-", "APB"),
        ("-", "", "AP\n\n B"),
        ("", "-", "A\n  PB"),
    ] {
        repo.write(
            "m.j2",
            format!("A\n  {{%{left} include 'p.j2' {right}%}}\n\n B\n"),
        );
        assert_eq!(render(&repo, "m.j2"), expected);
    }
}

#[test]
fn tools_in_an_input_item_keep_their_namespace() {
    let repo = Repo::folder();
    let space = |name: &str| {
        let tool = serde_json::json!({"type": "function", "name": "sql", "description": format!("Reads {name}.")});
        serde_json::json!({"type": "namespace", "name": name, "tools": [tool]})
    };
    let item = serde_json::json!({"type": "additional_tools", "tools": [space("functions"), space("crm")]});
    repo.write("a.json", serde_json::json!({"input": [item]}).to_string());
    assert_eq!(
        render(&repo, "a.json#tools.sql.description"),
        "Reads functions."
    );
    assert_eq!(
        render(&repo, "a.json#tools.crm.sql.description"),
        "Reads crm."
    );
}

#[test]
fn a_glob_stands_for_the_same_files_in_the_config_and_when_it_is_typed() {
    let repo = Repo::new();
    repo.write("harness_changelog/config.toml", "prompts = ['rules/*']\n");
    repo.write(".gitignore", "local.md\n");
    repo.write("rules/a.md", "Never promise a refund.\n");
    repo.write("rules/b.mdc", "Ask first.\n");
    repo.write("rules/local.md", "Call me Sam.\n");
    repo.write("rules/logo.png", b"\x89PNG\0\0\0\xff");
    for command in ["prompt lint", "prompt lint 'rules/*'"] {
        repo.hcl(command).ok().says("linted 2 prompts");
    }
}

#[cfg(unix)]
#[test]
fn a_prompt_and_its_symlink_have_one_size() {
    let repo = Repo::new();
    let config = "prompts = ['CLAUDE.md', 'AGENTS.md']\n";
    repo.write("harness_changelog/config.toml", config);
    repo.write("AGENTS.md", "Run the tests.\n");
    repo.sh("ln -s AGENTS.md CLAUDE.md").ok();
    repo.commit("Add");
    repo.write("AGENTS.md", "Run the tests.\n\nNever push to main.\n");
    repo.hcl("prompt diff")
        .ok()
        .says("AGENTS.md")
        .never_says("CLAUDE.md");
    repo.new_entry("No pushes", &[]).ok();
    repo.sh("cat harness_changelog/entries/*")
        .says("size of `AGENTS.md`")
        .never_says("size of `CLAUDE.md`");
}

#[test]
fn the_help_of_a_command_line_is_no_prompt_text() {
    let repo = Repo::folder();
    let code = r#"
parser = argparse.ArgumentParser(description="Shown to a person.", epilog="Shown at the end.")
parser.add_argument("--system", default="You rank the orders.", help="Shown beside a flag.")

@click.option("--fast", help="Shown by Click too.")
def main(name: str = typer.Argument(help="Shown by Typer too.")): ...

@command(description="Search the web for it.")
def search(): ...
"#;
    repo.write("cli.py", code);
    repo.write("empty.md", "");
    repo.hcl("prompt diff empty.md cli.py")
        .says("You rank the orders.")
        .says("Search the web for it.")
        .never_says("Shown");
}
