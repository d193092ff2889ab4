//! `hcl report`: the log as one page that needs no network.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use super::Workspace;
use super::view::EntryView;
use crate::changelog::Log;
use crate::entry::Entry;
use crate::error::Result;
use crate::method;
use crate::query::stats::Stats;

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
        "stats": Stats::of(log, workspace.world.today, |_| true),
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
    let mut kept = Vec::new();
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(
                Tag::Link {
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
                },
            ) => {
                let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
                kept.push(is_web);
                is_web.then_some(Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                }))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                kept.pop()?.then_some(Event::End(TagEnd::Link))
            }
            other => Some(other),
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
