//! Prompts inside data and code.

use crate::prompt::render;
use crate::support::*;

const PYTHON: &str = r#"import textwrap
BASE = 'Base.'
PLAIN: str = ("One\t\u00e9\x41 " 'two\n'  # a comment
    r"raw\n" """three \
four\d""")
NAMED = "\N{BULLET} a " f"\N{em dash} {b}"
FORMATTED = f"{BASE} Hi {user.name!r}, {{braces}} {n:>3}"
SUM = BASE + "\n" + load("x") + other
INDENTED = textwrap.dedent("""
    First
      Second
    """).strip()
JOINED = "\n".join(["{{a}}", BASE]).format(x=1)
PERCENT = "100%% of %s" % rows
DOLLAR = Template("$$5 for $who").substitute(who=user)
GROWN = "a"
GROWN += "b"
if debug:
    GROWN += "c"
agent = Agent(instructions="Passed.", options={"system": "Keyed."})

def tool(query):
    """Documented.

    More.
    """
    return run(query)

def build(BASE):
    """Not this."""
    text = "Local "
    return text + BASE

class A:
    prompt = "In A."
class B:
    prompt = "In B."
class Parent:
    RULE = "Ask."
class Child(Parent):
    RULE = Parent.RULE + " Then {{do}} {what} {how}".format(what=BASE, how=user)

def system_info():
    """A tool."""
    return uname()

def system_prompt(parts):
    """Not the prompt."""
    return "\n".join(parts)
"#;

const TYPESCRIPT: &str = r#"const BASE = 'Base.';
export const PLAIN: string = "One\t\u{e9}\ud83d\ude00 \d" + `two \`${BASE}\` ${user.name}
three` as const;
const LINES = [BASE, cond ? "a" : "b"].join("\n").trim();
const RAW = String.raw`a\n`;
generate({ system: dedent`
    First
      Second
` });
export function build(name: string) { return `Hi ${name}`; }
/**
 * Documented.
 * More.
 */
export const tool = async (query) => { await run(query); };
const short = () => "Arrow.";
"#;

#[test]
fn strings_are_read_as_their_language_reads_them() {
    let repo = Repo::folder();
    repo.write("a.py", format!("\u{feff}{}", PYTHON.replace('\n', "\r\n")));
    repo.write("a.ts", TYPESCRIPT);
    repo.write("a.js", "module.exports.PROMPT = 'In ' + \"JS\";");
    repo.write(
        "a.yaml",
        "base: &b\n  text: >\n    Folded\n    {{ task }}\nagent:\n  <<: *b\n  list: [x, !t y]\n",
    );
    repo.write("a.json", r#"{"a": {"b.c": ["One\ntwo"]}}"#);
    repo.write("a.toml", "[agent]\nsystem = '''\nOne\\n'''\n");
    let cases = [
        ("a.py#PLAIN", "One\téA two\nraw\\nthree four\\d"),
        ("a.py#NAMED", "• a — {b}"),
        ("a.py#FORMATTED", "Base. Hi {user.name!r}, {braces} {n:>3}"),
        ("a.py#SUM", "Base.\n{load(\"x\")}{other}"),
        ("a.py#INDENTED", "First\n  Second"),
        ("a.py#JOINED", "{a}\nBase."),
        ("a.py#PERCENT", "100% of %s"),
        ("a.py#DOLLAR", "$5 for $who"),
        ("a.py#GROWN", "ab{\"c\"}"),
        ("a.py#instructions", "Passed."),
        ("a.py#system", "Keyed."),
        ("a.py#Child.RULE", "Ask. Then {do} Base. {how}"),
        ("a.py#system_prompt.__doc__", "Not the prompt."),
        ("a.py#system_info.__doc__", "A tool."),
        ("a.py#tool.__doc__", "Documented.\n\nMore."),
        ("a.py#build", "Local {BASE}"),
        ("a.py#build.__doc__", "Not this."),
        ("a.py#B.prompt", "In B."),
        ("a.py#prompt@35", "In A."),
        ("a.ts#PLAIN", "One\té😀 dtwo `Base.` ${user.name}\nthree"),
        ("a.ts#LINES", "Base.\n${cond ? \"a\" : \"b\"}"),
        ("a.ts#RAW", "a\\n"),
        ("a.ts#system", "First\n  Second"),
        ("a.ts#build", "Hi ${name}"),
        ("a.ts#tool.__doc__", "Documented.\nMore."),
        ("a.ts#short", "Arrow."),
        ("a.js#PROMPT", "In JS"),
        ("a.yaml#agent.text", "Folded {{ task }}"),
        ("a.yaml#agent.list[1]", "y"),
        ("a.json#a.b.c.0", "One\ntwo"),
        ("a.toml#agent.system", "One\\n"),
    ];
    for (source, expected) in cases {
        assert_eq!(render(&repo, source), expected, "{source}");
    }
    repo.hcl("prompt render a.py#PLAN")
        .exits(2)
        .says("did you mean `PLAIN`")
        .says("INDENTED");
    repo.hcl("prompt render a.py#system_prompt")
        .exits(2)
        .says("without running it");
    repo.hcl("prompt render a.py#prompt")
        .exits(2)
        .says("A.prompt@35, B.prompt@37");
    repo.hcl("prompt render a.yaml").exits(2).says("agent.text");
}

#[test]
fn a_diagnostic_points_at_the_line_in_the_file() {
    let repo = Repo::folder();
    let files = [
        (
            "a.py#P",
            "x = 1\nP = (\n  'One\\nTwo\\n'\n  '</oops>\\n'\n)",
        ),
        ("a.ts#P", "//\nconst P = `One\n${x}\n</oops>`"),
        ("a.yaml#a.p", "a:\n  p: |\n    One\n    </oops>\n"),
        ("a.toml#a.p", "[a]\np = \"\"\"\nOne\n</oops>\"\"\""),
        (
            "a.json#a.p",
            "{\n\"p\": \"x\",\n\"a\": {\n\"p\": \"One\\n</oops>\"}}",
        ),
    ];
    for (source, text) in files {
        let file = source.split('#').next().unwrap();
        repo.write(file, text);
        repo.hcl(&format!("prompt lint {source}"))
            .exits(1)
            .says(&format!("{file}:4"));
    }
}

#[test]
fn hostile_sources_are_refused_or_bounded() {
    let repo = Repo::folder();
    repo.write(
        "doubles.py",
        (1..60).fold("A0 = 'x' * 1 + 'xxxxxxxx'\n".to_owned(), |code, n| {
            format!("{code}A{n} = A{0} + A{0}\n", n - 1)
        }),
    );
    repo.hcl("prompt render doubles.py#A25")
        .exits(2)
        .says("limit");
    repo.write(
        "aliases.yaml",
        (1..12).fold("a0: &a0 [xxxxxxxx]\n".to_owned(), |yaml, n| {
            format!(
                "{yaml}a{n}: &a{n} [{}]\n",
                format!("*a{},", n - 1).repeat(9)
            )
        }),
    );
    repo.hcl("prompt render aliases.yaml#a0.0")
        .exits(2)
        .says("aliases");
    repo.write("broken.py", "x = 1\nP = ('a'\n");
    repo.hcl("prompt render broken.py#P")
        .exits(2)
        .says("syntax error");
    repo.write("long.py", format!("P = ''{}", " + 'a'".repeat(5000)));
    assert_eq!(render(&repo, "long.py#P").len(), 5000);
}

#[test]
fn a_named_list_is_joined_unless_it_changes() {
    let repo = Repo::folder();
    let python = "RULES = ['a', 'b']\nP = '-'.join(RULES)\nQ = 'Hi NAME'.replace('NAME', user)\n\
        MORE = ['a']\nMORE.append('b')\nR = '-'.join(MORE)\n";
    repo.write("a.py", python);
    repo.write(
        "a.ts",
        "const RULES = ['a', '', 'b'] as const;\nconst P = RULES.filter(Boolean).join('-');\n",
    );
    for (source, text) in [("a.py#P", "a-b"), ("a.py#Q", "Hi NAME"), ("a.ts#P", "a-b")] {
        assert_eq!(
            repo.hcl(&format!("prompt render {source}")).ok().stdout,
            text
        );
    }
    repo.hcl("prompt render a.py#R")
        .exits(2)
        .says("`R` is `'-'.join(MORE)`");
}
