//! A file that is one entry, as a decision record is.

use std::ops::Range;

use hcl_base::error::Result;
use hcl_base::markdown;
use hcl_base::text::{self, regex};

use super::dateline::{self, Dateline};
use super::dates::Calendar;
use super::facts::{self, Fact};
use super::labels::Label;
use super::outline::Heading;
use super::page::Page;
use super::piece::{Caveat, Piece, Reading};
use super::stated::Stated;
use super::titles::{self, Number};

pub struct Record<'a> {
    page: &'a Page<'a>,
    /// The file's name, without its folder and its extension.
    stem: &'a str,
    title: Option<&'a Heading<'a>>,
    sections: Vec<&'a Heading<'a>>,
    /// The lines between the title and the first section.
    top: Range<usize>,
    facts: Vec<Fact>,
    calendar: Calendar,
}

impl<'a> Record<'a> {
    pub fn new(page: &'a Page, outline: &'a [Heading], stem: &'a str, calendar: Calendar) -> Self {
        let mut sections: Vec<_> = outline.iter().flat_map(Heading::all).collect();
        let title = outline.first().filter(|first| !first.is_part());
        sections.drain(..usize::from(title.is_some()));
        let end = sections.first().map_or(page.lines.len(), |it| it.line);
        let outermost = sections.iter().map(|section| section.level).min();
        sections.retain(|it| Some(it.level) == outermost || it.line == end);

        let top = title.map_or(page.body, |title| title.own.start)..end;
        let mut about = vec![0..title.map_or(page.body, |title| title.line), top.clone()];
        let with_facts = sections.iter().filter(|it| titles::holds_facts(it.text));
        about.extend(with_facts.map(|section| section.line..section.own.end));
        Self {
            page,
            stem,
            title,
            sections,
            top,
            facts: facts::of_section(page, &about, page.all()),
            calendar,
        }
    }

    /// Whether it has one title and one `Decision` section. A log of decisions has many.
    pub fn is_one_decision(&self) -> bool {
        let name = regex!(r"(?i)^[\W0-9]*decision(?: outcome)?\W*$");
        let decisions = self.sections.iter().filter(|it| name.is_match(it.text));
        decisions.count() == 1 && self.title.is_none_or(|it| it.end == self.page.lines.len())
    }

    /// The date that it states for itself, in its text or else in its name.
    pub fn date(&self) -> Option<Dateline> {
        let in_name = self
            .calendar
            .find(self.stem)
            .filter(|it| it.span.start == 0);
        dateline::labelled(&self.facts, self.calendar)
            .or_else(|| dateline::at_top(self.page, self.top.clone(), self.calendar))
            .or_else(|| dateline::in_heading(self.title?))
            .or(in_name.map(|dated| Dateline { line: 0, dated }))
            .or_else(|| self.only_labelled())
            .or_else(|| self.first_revision())
    }

    /// A labelled date further down, as in a footer, unless there are several.
    fn only_labelled(&self) -> Option<Dateline> {
        let mut dates = facts::read(self.page, &[self.page.all()]);
        dates.retain(|fact| fact.label == Label::Date);
        dateline::labelled(&dates, self.calendar).filter(|_| dates.len() == 1)
    }

    /// The first day in its own list of revisions.
    fn first_revision(&self) -> Option<Dateline> {
        let names = regex!(r"(?i)^\W*(?:change ?log|(?:\w+ )?history|revisions)\W*$");
        let section = self.sections.iter().find(|it| names.is_match(it.text))?;
        let dated = |line: usize| {
            let dated = self.calendar.find(self.page.prose[line])?;
            dated.is_set_off().then_some(Dateline { line, dated })
        };
        let lines = self.page.worded(section.own.clone());
        let revisions: Vec<_> = lines.filter_map(dated).collect();
        // The list runs either way, and an end that cannot be read may be the first.
        let ends = revisions.first().into_iter().chain(revisions.last());
        let readable = revisions.iter().filter(|it| it.dated.when.is_ok());
        let day = |it: &&Dateline| it.when().ok().map(|when| when.date());
        ends.chain(readable).min_by_key(day).cloned()
    }

    /// When it was last updated. Some templates ask for no other date.
    pub fn updated(&self) -> Option<Dateline> {
        dateline::first(&self.facts, self.calendar, |it| it.label == Label::Updated)
    }

    pub fn piece(&self, date: &Dateline) -> Result<Piece> {
        let mut piece = Piece::new(self.page.all(), date.when()?, Reading::Record);
        piece.title = self.title_text();
        piece.text = self.text();
        if self.date().is_none() {
            piece.caveats.push(Caveat::DatedByUpdate);
        }
        let heading = self.title.filter(|it| it.text != piece.title);
        piece.heading = heading.map(|it| it.text.to_owned());
        piece.number = Number::opening(self.stem).or_else(|| Number::opening(&piece.title));
        piece.id = self.stem.parse().ok();
        piece.stated = Stated::new(&self.facts, &piece.title, &[]);
        let dated = self.sections.iter().find(|it| it.dated.is_some());
        piece.note_second_change(dated.map(|section| section.line));
        Ok(piece)
    }

    fn title_text(&self) -> String {
        let Some(heading) = self.title.filter(|it| !it.is_only_a_date()) else {
            let stated = facts::values(&self.facts, Label::Title).next();
            return text::one_line(stated.unwrap_or(self.stem));
        };
        match &heading.dated {
            Some(dated) if dated.is_set_off() => heading.title(),
            _ => heading.text.to_owned(),
        }
    }

    /// All but the title. Frontmatter becomes a code block, since the entry has its own.
    fn text(&self) -> String {
        let page = self.page;
        let mut blocks = Vec::new();
        if page.body > 0 {
            blocks.push(markdown::fenced_as("yaml", &page.text(0..page.body)));
        }
        blocks.extend(self.title.map(|title| page.text(page.body..title.line)));
        blocks.push(page.text(self.top.start..page.lines.len()));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n")
    }
}
