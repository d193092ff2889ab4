//! `hcl report`: the log as one page that needs no network.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use super::Workspace;
use super::view::EntryView;
use crate::changelog::Log;
use crate::entry::{Entry, snippet};
use crate::error::Result;
use crate::method;

/// What the page shows. Each entry has its prose as `html`.
pub fn data(workspace: &Workspace, log: &Log) -> Result<Value> {
    let entries = log.entries().rev().map(|head| {
        let view = EntryView::new(head, log, &workspace.layout);
        workspace
            .entry(&head.id)
            .map(|entry| view.with("html", prose(&entry)))
    });
    let home = workspace.tree.absolute(&workspace.layout.home);
    Ok(json!({
        "name": home.file_name().map(|name| name.to_string_lossy()),
        "today": workspace.world.today,
        "ladder": method::ladder(),
        "stats": super::stats::run(workspace, log, Default::default())?,
        "entries": entries.collect::<Result<Vec<_>>>()?,
    }))
}

pub fn page(data: &Value) -> String {
    include_str!("../../templates/report/page.html")
        .replace(
            "/* style */",
            include_str!("../../templates/report/style.css"),
        )
        .replace(
            "/* script */",
            include_str!("../../templates/report/script.js"),
        )
        // With no `<` left, nothing in the data can end its element.
        .replacen("/* data */", &data.to_string().replace('<', "\\u003c"), 1)
}

fn prose(entry: &Entry) -> String {
    let sections = entry
        .body
        .sections()
        .map(|(section, text)| format!("<h3>{}</h3>{}", section.label(), html(text)));
    html(&entry.body.preamble) + &sections.collect::<String>()
}

/// Markdown as HTML in which a user's tags are text, nothing is loaded, and only web links are links.
fn html(markdown: &str) -> String {
    let mut events = Vec::new();
    // For each link that is open, whether it stays one.
    let mut links = Vec::new();
    let mut folds = 0;
    let mut parser = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, span)) = parser.next() {
        match event {
            Event::Start(Tag::HtmlBlock) if let Some(fold) = fold(&markdown[span], &mut folds) => {
                events.push(Event::Html(fold.into()));
                parser.find(|(event, _)| matches!(event, Event::End(TagEnd::HtmlBlock)));
            }
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::Paragraph)),
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                let link = web_link(tag);
                links.push(link.is_some());
                events.extend(link.map(Event::Start));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if links.pop() == Some(true) {
                    events.push(Event::End(TagEnd::Link));
                }
            }
            other => events.push(other),
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html + &"</details>".repeat(folds)
}

/// A block that opens the fold of a long snippet, or closes one of those that are `open`.
fn fold<'a>(block: &'a str, open: &mut usize) -> Option<&'a str> {
    if !snippet::is_fold(block) {
        return None;
    }
    *open = if block.starts_with("</") {
        open.checked_sub(1)?
    } else {
        *open + 1
    };
    Some(block)
}

/// An image becomes a link too, so that the page loads nothing.
fn web_link(tag: Tag) -> Option<Tag> {
    let (Tag::Link {
        link_type,
        dest_url,
        title,
        id,
    }
    | Tag::Image {
        link_type,
        dest_url,
        title,
        id,
    }) = tag
    else {
        return None;
    };
    let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
    is_web.then_some(Tag::Link {
        link_type,
        dest_url,
        title,
        id,
    })
}
