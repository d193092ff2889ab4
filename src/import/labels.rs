//! The words with which people label a fact, in a line, a heading or a table's header.

use hcl_base::text::{self, regex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Date,
    /// When a text was last touched, which is not when a change was made.
    Updated,
    /// A deadline, a review or another day that is not the change's.
    OtherDate,
    Status,
    RolledBack,
    /// It may be a status, or what was measured.
    Outcome,
    SupersededBy,
    Supersedes,
    Files,
    /// Near the top of an entry it gives the files. Further down it may be the place of anything.
    Location,
    Component,
    Kind,
    Phenotype,
    Title,
    /// Only as a column's header.
    Id,
    /// Only as a column's header: it is known, and is never the title.
    Aside,
}

/// Each label's spellings, with commas between them.
const SPELLINGS: [(Label, &str); 14] = [
    (
        Label::Date,
        "date,dates,day,when,timestamp,date time,datetime,created,recorded,logged,decided,\
        decision date,accepted,approved,adopted,proposed,released,release date,shipped,deployed,\
        implemented,applied,effective,effective date,change date,creation date,datum,data,fecha,\
        дата,日期,时间,時間,日付,日時,起票日,決定日,作成日,決定日期,决策日期,날짜,일자,일시,작성일,결정일",
    ),
    (
        Label::Updated,
        "updated,last updated,last update,modified,last modified,last changed,last change,\
        revised,last revised,amended,更新日,最終更新,更新日期",
    ),
    (
        Label::OtherDate,
        "due,deadline,eta,target,expires,expiry,review,review by,reviewed,last reviewed,\
        next review,revisit,cutoff,sunset",
    ),
    (
        Label::Status,
        "status,state,decision status,current status,statut,estado,stato,статус,状态,狀態,状態,\
        ステータス,상태",
    ),
    (Label::RolledBack, "rolled back,reverted"),
    (Label::Outcome, "outcome,verdict"),
    (
        Label::SupersededBy,
        "superseded by,superceded by,replaced by,obsoleted by,successor",
    ),
    (
        Label::Supersedes,
        "supersedes,supercedes,replaces,obsoletes",
    ),
    (
        Label::Files,
        "file,files,files changed,file changed,files modified,file modified,files touched,\
        files affected,files updated,files added,files created,files edited,changed file,changed files,\
        modified files,affected files,touched files,new files,prompt file,prompt files,file path,\
        target file,datei,dateien,geänderte dateien,fichier,fichiers,fichiers modifiés,\
        archivos modificados,arquivos modificados,файлы изменены,измененные файлы,изменённые файлы,\
        archivo,archivos,arquivo,arquivos,файл,файлы,文件,修改文件,涉及文件,ファイル,変更ファイル,\
        対象ファイル,파일,수정 파일,변경 파일",
    ),
    (
        Label::Location,
        "location,locations,path,paths,where,affects",
    ),
    (Label::Component, "component"),
    (Label::Kind, "kind"),
    (Label::Phenotype, "phenotype"),
    (Label::Title, "title"),
];

impl Label {
    pub fn named(written: &str) -> Option<Self> {
        const LONGEST: usize = 64;
        if written.len() > LONGEST {
            return None;
        }
        let name = regex!(r"\([^)]*\)|[\W_]").replace_all(written, " ");
        let name = text::one_line(&name).to_lowercase();
        if let Some(label) = Self::spelt(&name) {
            return Some(label);
        }
        // As in `Date added`, `Created on` and `Review date`.
        let rest = regex!(r"^date (?:of )?| (?:date|timestamp|on|at)$").replace(&name, "");
        match Self::spelt(&rest) {
            Some(label @ (Self::Date | Self::Updated | Self::OtherDate)) => Some(label),
            _ if name.starts_with("date ") || name.ends_with(" timestamp") => Some(Self::Date),
            _ => None,
        }
    }

    /// A header may be a word that is no label in a text.
    pub fn of_column(header: &str) -> Option<Self> {
        match header.trim_matches('*').to_lowercase().as_str() {
            "change" | "changes" | "summary" | "what" | "what changed" | "description"
            | "decision" => Some(Self::Title),
            "id" | "entry" | "#" => Some(Self::Id),
            "author" | "authors" | "by" | "who" | "owner" | "deciders" | "type" | "why"
            | "reason" | "rationale" => Some(Self::Aside),
            _ => Self::named(header),
        }
    }

    fn spelt(name: &str) -> Option<Self> {
        let mut spellings = SPELLINGS.iter();
        let found = spellings.find(|(_, names)| names.split(',').any(|known| known == name));
        found.map(|(label, _)| *label)
    }
}
