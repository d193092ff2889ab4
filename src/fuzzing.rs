//! What must hold for any input to the parsers that are our own. The targets in `fuzz/` call these.

use std::path::Path;

use hcl_base::secret::{self, Strength};
use hcl_base::text;
use hcl_base::tree::{Plan, RepoPath, WorkTree};
use hcl_evidence::eval;
use hcl_prompt::files::Files;
use hcl_prompt::source::Source;
use hcl_prompt::{Builder, lint};

use crate::entry::{Entry, Fields, Fingerprint, Section, pointer, split};
use crate::import;

/// Any file can be parsed, and any text that is written as a section reads back the same.
pub fn sections(text: &str) {
    let _ = Entry::parse("E-1.md", text.as_bytes());
    let mut body = split("# Title").expect("it is valid").1;
    for (text, section) in text.split('\0').zip(Section::ALL) {
        body.set(section, text);
    }
    let id = "E-1".parse().expect("it is an id");
    let read = split(&body.render_guarded(&id))
        .expect("it has no frontmatter")
        .1;
    assert_eq!(
        read.sections().collect::<Vec<_>>(),
        body.sections().collect::<Vec<_>>()
    );
}

/// A flip either fails, or changes one line and nothing that the entry says.
pub fn splice(text: &str) {
    let successor = "NEXT-1".parse().ok();
    let Ok(flipped) = pointer::splice(text, successor.as_ref()) else {
        return;
    };
    let others = |text: &str| {
        text::lines_at(text)
            .filter(|(_, line)| !line.to_lowercase().contains("superseded"))
            .map(|(_, line)| line.to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(others(text), others(&flipped));
    if let Ok(mut before) = Entry::parse("E-1.md", text.as_bytes()) {
        let after =
            Entry::parse("E-1.md", flipped.as_bytes()).expect("a flip keeps an entry valid");
        before.head.fields.superseded_by = successor;
        assert_eq!(
            (before.head.fields.render(&[]), before.prose()),
            (after.head.fields.render(&[]), after.prose())
        );
    }
}

/// No include stops a prompt, and the linter takes whatever comes of it.
pub fn includes(text: &str) {
    let (root, included) = text.split_once('\0').unwrap_or((text, ""));
    let empty = WorkTree::new("/no/such/folder".into());
    let mut plan = Plan::default();
    let path = RepoPath::top().child("root.md");
    plan.write(path.clone(), root);
    plan.write(RepoPath::top().child("a"), included);
    let body = Files {
        tree: &plan.over(&empty),
        prefix: Path::new(""),
    }
    .read(&Source { path, name: None })
    .expect("it is text");
    let prompt = Builder::of(body).fallback("").build();
    assert!(
        root.contains("@include")
            || root.contains("{%")
            || root.trim_start().starts_with(['{', '['])
            || prompt.text() == text::decode(root.as_bytes()).expect("it is text").trim()
    );
    lint::check(&prompt);
}

/// Every word of a changelog or a record is in an entry, or is reported. A date may be spelt anew.
pub fn import(text: &str) {
    let text = text::unix_lines(text);
    let lines: Vec<_> = text.lines().collect();
    for read in [import::split, import::record] {
        let Ok(split) = read("source.md", &text, &import::Choices::default()) else {
            continue;
        };
        let mut kept = Vec::new();
        for piece in &split.pieces {
            kept.extend([piece.title.as_str(), piece.text.as_str()]);
            kept.extend(piece.heading.as_deref());
        }
        for leftover in &split.leftovers {
            kept.extend(&lines[leftover.lines.clone()]);
        }
        let kept = kept.join("\n");
        for word in text.split(|c: char| !c.is_alphabetic()) {
            assert!(kept.contains(word), "lost {word}");
        }
    }
}

/// Masked text passes the `secret` rule, and a key is masked whatever stands around it.
pub fn secrets(text: &str) {
    for strength in [Strength::Sure, Strength::Shown, Strength::Eager] {
        let masked = secret::mask(text, strength);
        assert!(secret::find(&masked, Strength::Sure).is_empty());
        assert_eq!(secret::mask(&masked, strength), masked);
    }
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let filler = "Qz7Lm2Xv9Kp4".repeat(3);
    assert!(
        text.contains(&filler)
            || !secret::mask(&format!("{before} ghp_{filler} {after}"), Strength::Eager)
                .contains(&filler)
    );
}

/// A table of results is refused or read, alike with either line ending, and no run is worse than
/// itself.
pub fn table(text: &str) {
    let text = text.replace('\r', "");
    let read = |text: &str| eval::read(text.as_bytes(), &Default::default(), &Default::default());
    let Ok(Some(run)) = read(&text) else {
        return;
    };
    let saved_on_windows = read(&text.replace('\n', "\r\n")).expect("it is the same table");
    let attempts = saved_on_windows.map(|run| run.attempts.len());
    assert_eq!(attempts, Some(run.attempts.len()));
    let runs = [run];
    if let Ok(comparison) =
        eval::Comparison::of([&runs, &runs], &Default::default(), &Default::default())
    {
        assert!(comparison.verdict != eval::Verdict::Worse);
    }
}

/// A change has one fingerprint wherever it is made, and an entry keeps it under any path.
pub fn fingerprint(text: &str) {
    let text = text.replace('\u{feff}', "");
    let mut parts = text.split('\0');
    let [path, before, after, around] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let of = |text: &str| Fingerprint::of(text.as_bytes());
    let within = |text: &str| of(&format!("{around}\r\n  {text}\n\n{around}"));
    let change = of(after) - of(before);
    assert_eq!(change, within(after) - within(before));
    assert_eq!(of(before) + change, of(after));

    // YAML takes no key of more than 1,024 characters, escapes included.
    let path = &path[..path.floor_char_boundary(128)];
    let mut fields = Fields::default();
    fields
        .covers
        .entry(path.to_owned())
        .or_default()
        .fingerprint = change;
    let (read, _) = split(&fields.render(&[])).expect("hcl wrote it");
    assert_eq!(read.covers, fields.covers);
}

/// The seeds, and with them every input that a fuzzer once found.
#[test]
fn every_seed_holds_for_every_target() {
    for seed in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds")).unwrap() {
        let text = std::fs::read_to_string(seed.unwrap().path()).unwrap();
        for target in [
            sections,
            splice,
            includes,
            import,
            secrets,
            table,
            fingerprint,
        ] {
            target(&text);
        }
    }
}
