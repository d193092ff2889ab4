//! The tantivy index of the entries' text.
//!
//! It is built in memory, and cached as one checksummed file. So parallel queries need no lock,
//! damage is only a miss, and a read-only checkout works. A document is keyed by the hash of its
//! entry's file, so bringing the index up to date is a difference of two sets.

use std::collections::HashSet;

use hcl_base::error::{Error, Result};
use hcl_base::tree::{Limit, Tree, digest};
use rayon::prelude::*;
use tantivy::directory::RamDirectory;
use tantivy::query::{Bm25StatisticsProvider, EnableScoring, PhraseQuery, Query, TermQuery};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::store::Compressor;
use tantivy::{DocSet, IndexSettings, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, Term};

use super::directory::Packed;
use super::words;
use crate::cache::Cache;
use crate::changelog::{Layout, Log, Row};
use crate::entry::Entry;

const KEY: Field = Field::from_field_id(0);
const TITLE: Field = Field::from_field_id(1);
const BODY: Field = Field::from_field_id(2);
/// The words without stemming, to correct typos against.
const SPELLINGS: Field = Field::from_field_id(3);
const WEIGHTS: [(Field, f32); 2] = [(TITLE, 3.0), (BODY, 1.0)];

/// The most threads that write an index, and how many entries repay each one.
const MOST_WRITERS: usize = 4;
const ENTRIES_FOR_A_WRITER: usize = 1_000;
const BYTES_FOR_A_WRITER: usize = 50_000_000;
const BATCH: usize = 500;

/// What an index holds. Most searches need only the stems, so each has an index of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Terms {
    /// For [`Index::find`].
    Stems,
    /// For [`Index::respell`].
    Spellings,
}

impl Terms {
    fn cached_as(self) -> &'static str {
        match self {
            Self::Stems => "search",
            Self::Spellings => "spellings",
        }
    }
}

/// Told how many entries of how many have been indexed.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

pub(super) fn damaged(cause: tantivy::TantivyError) -> Error {
    Error::new(format!("the search failed: {cause}"))
        .hint("delete `hcl/` in the git directory, and search again")
}

pub struct Index {
    searcher: Searcher,
    /// For each segment, the key of each document; `None` for a deleted one.
    keys: Vec<Vec<Option<u64>>>,
}

impl Index {
    pub fn open(
        terms: Terms,
        tree: &dyn Tree,
        layout: &Layout,
        log: &Log,
        cache: &Cache,
        progress: Progress,
    ) -> Result<Self> {
        let packed = Packed::load(cache, terms.cached_as());
        let known = packed
            .clone()
            .and_then(|packed| Self::read(&tantivy::Index::open(packed).ok()?).ok());
        let (index, mut outdated) = match known {
            Some(known) if known.is_current(log) => return Ok(known),
            Some(known) if let Some(index) = packed.as_ref().and_then(Packed::unpack) => {
                (index, known.live_keys().collect())
            }
            _ => (create()?, HashSet::new()),
        };
        index.tokenizers().register("stemmed", words::stemmed());
        index
            .tokenizers()
            .register("as-written", words::as_written());
        let mut missing = Vec::new();
        for row in log.rows() {
            let is_indexed = outdated.remove(&row.digest);
            if !is_indexed {
                missing.push(row);
            }
        }
        let mut writer = writer_for(&index, missing.len())?;
        for key in outdated {
            writer.delete_term(Term::from_field_u64(KEY, key));
        }
        for (number, batch) in missing.chunks(BATCH).enumerate() {
            progress(number * BATCH, missing.len());
            for document in documents(terms, tree, layout, log, batch) {
                writer.add_document(document).map_err(damaged)?;
            }
        }
        writer.commit().map_err(damaged)?;
        writer.wait_merging_threads().map_err(damaged)?;
        progress(missing.len(), missing.len());
        Packed::store(&index, cache, terms.cached_as());
        Self::read(&index)
    }

    fn live_keys(&self) -> impl Iterator<Item = u64> {
        self.keys.iter().flatten().flatten().copied()
    }

    /// The keys are hashes, so equal sums are equal sets.
    fn is_current(&self, log: &Log) -> bool {
        let wanted = log.rows().iter().map(|row| row.digest);
        self.live_keys().fold(0, u64::wrapping_add) == wanted.fold(0, u64::wrapping_add)
    }

    fn read(index: &tantivy::Index) -> Result<Self> {
        let searcher = index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()
            .map_err(damaged)?
            .searcher();
        let keys = searcher.segment_readers().iter().map(|segment| {
            let column = segment.fast_fields().u64("key").map_err(damaged)?;
            Ok((0..segment.max_doc())
                .map(|doc| column.first(doc).filter(|_| !segment.is_deleted(doc)))
                .collect())
        });
        Ok(Self {
            keys: keys.collect::<Result<_>>()?,
            searcher,
        })
    }

    /// Reports the key and BM25 score of each document that has these stems in a row, once for each
    /// field.
    pub fn find(&self, stems: &[String], mut found: impl FnMut(u64, f32)) -> Result<()> {
        for (field, weight) in WEIGHTS {
            let terms: Vec<_> = stems
                .iter()
                .map(|stem| Term::from_field_text(field, stem))
                .collect();
            let query: Box<dyn Query> = match &terms[..] {
                [] => continue,
                [term] => Box::new(TermQuery::new(term.clone(), IndexRecordOption::WithFreqs)),
                _ => Box::new(PhraseQuery::new(terms)),
            };
            let scorer = query
                .weight(EnableScoring::enabled_from_statistics_provider(
                    self,
                    &self.searcher,
                ))
                .map_err(damaged)?;
            for (segment, keys) in self.searcher.segment_readers().iter().zip(&self.keys) {
                scorer
                    .for_each(segment, &mut |doc, score| {
                        if let Some(key) = keys[doc as usize] {
                            found(key, weight * score);
                        }
                    })
                    .map_err(damaged)?;
            }
        }
        Ok(())
    }

    /// The commonest word of the log that is one typo away.
    pub fn respell(&self, word: &str) -> Result<Option<String>> {
        let mut near = Vec::new();
        for segment in self.searcher.segment_readers() {
            let words = segment.inverted_index(SPELLINGS).map_err(damaged)?;
            let mut stream = words
                .terms()
                .stream()
                .map_err(tantivy::TantivyError::from)
                .map_err(damaged)?;
            while let Some((known, _)) = stream.next() {
                let known = String::from_utf8_lossy(known);
                let is_one_typo_away = known.len().abs_diff(word.len()) <= 2
                    && strsim::osa_distance(&known, word) == 1;
                if !is_one_typo_away {
                    continue;
                }
                let count = self
                    .doc_freq(&Term::from_field_text(SPELLINGS, &known))
                    .map_err(damaged)?;
                if count > 0 {
                    near.push((count, known.into_owned()));
                }
            }
        }
        Ok(near.into_iter().max().map(|(_, word)| word))
    }
}

/// Tantivy's own figures count deleted documents until a merge, which would let the cache's past
/// change a ranking.
impl Bm25StatisticsProvider for Index {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        let segments = self.searcher.segment_readers().iter().map(|segment| {
            let lengths = segment.get_fieldnorms_reader(field)?;
            Ok(segment
                .doc_ids_alive()
                .map(|doc| u64::from(lengths.fieldnorm(doc)))
                .sum::<u64>())
        });
        segments.sum()
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        Ok(self.searcher.num_docs())
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        let segments = self.searcher.segment_readers().iter().map(|segment| {
            let postings = segment
                .inverted_index(term.field())?
                .read_postings(term, IndexRecordOption::Basic)?;
            let count = match (postings, segment.alive_bitset()) {
                (None, _) => 0,
                (Some(docs), None) => docs.doc_freq(),
                (Some(mut docs), Some(alive)) => docs.count(alive),
            };
            Ok(u64::from(count))
        });
        segments.sum()
    }
}

fn create() -> Result<tantivy::Index> {
    let text = |analyzer, detail| {
        TextOptions::default().set_indexing_options(
            TextFieldIndexing::default()
                .set_tokenizer(analyzer)
                .set_index_option(detail),
        )
    };
    let mut schema = Schema::builder();
    schema.add_u64_field("key", INDEXED | FAST);
    schema.add_text_field(
        "title",
        text("stemmed", IndexRecordOption::WithFreqsAndPositions),
    );
    schema.add_text_field(
        "body",
        text("stemmed", IndexRecordOption::WithFreqsAndPositions),
    );
    schema.add_text_field("spellings", text("as-written", IndexRecordOption::Basic));
    let settings = IndexSettings {
        docstore_compression: Compressor::None,
        ..IndexSettings::default()
    };
    tantivy::Index::create(RamDirectory::create(), schema.build(), settings).map_err(damaged)
}

fn writer_for(index: &tantivy::Index, entries: usize) -> Result<IndexWriter> {
    let most = MOST_WRITERS.min(rayon::current_num_threads());
    let threads = (entries / ENTRIES_FOR_A_WRITER).clamp(1, most);
    index
        .writer_with_num_threads(threads, threads * BYTES_FOR_A_WRITER)
        .map_err(damaged)
}

fn documents(
    terms: Terms,
    tree: &dyn Tree,
    layout: &Layout,
    log: &Log,
    rows: &[&Row],
) -> Vec<TantivyDocument> {
    let folder = layout.entries();
    let paths: Vec<_> = rows.iter().map(|row| folder.child(&row.name)).collect();
    let files = rows.par_iter().zip(tree.read_many(&paths, Limit::ENTRY));
    let documents = files.with_min_len(32).filter_map(|(row, bytes)| {
        let bytes = bytes.ok()??;
        let entry = log.entry_of(row, &bytes).ok()?;
        Some(document(terms, digest(&bytes), &entry))
    });
    documents.collect()
}

fn document(terms: Terms, key: u64, entry: &Entry) -> TantivyDocument {
    let [title, body] = match terms {
        Terms::Stems => [TITLE, BODY],
        Terms::Spellings => [SPELLINGS; 2],
    };
    let mut document = TantivyDocument::new();
    document.add_u64(KEY, key);
    document.add_text(title, entry.head.id.as_str());
    document.add_text(title, &entry.head.title);
    for passage in passages(entry) {
        document.add_text(body, &passage);
    }
    document
}

/// What an entry says, without the keys and labels that every entry has.
pub fn passages(entry: &Entry) -> impl Iterator<Item = String> {
    let fields = &entry.head.fields;
    let prose = entry
        .body
        .sections()
        .map(|(_, text)| text)
        .chain([entry.body.preamble.as_str()])
        .chain(fields.files());
    let pairs = fields.related_files.iter().chain(&fields.unknown);
    let references = fields.trace_refs.iter().chain(&fields.commit);
    let values = references.chain(pairs.map(|(_, value)| value));
    let links = fields
        .supersedes
        .iter()
        .chain(&fields.verifies)
        .map(ToString::to_string);
    let names = fields
        .component
        .iter()
        .map(ToString::to_string)
        .chain(fields.phenotype.iter().map(ToString::to_string));
    let cases = fields.cases.iter().map(|case| case.name.clone());
    prose
        .map(str::to_owned)
        .chain(fields.failure.iter().map(ToString::to_string))
        .chain(cases)
        .chain(fields.model.clone())
        .chain(values.cloned())
        .chain(links)
        .chain(names)
}
