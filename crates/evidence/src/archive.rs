//! A zip of JSON documents. Its members are held to the limits of a plain file.

use std::io::Cursor;

use hcl_base::error::Result;
use hcl_base::json::{self, damaged};
use hcl_base::text::decode_lossy;
use hcl_base::tree::{Limit, read_stream};
use serde::de::DeserializeOwned;
use zip::ZipArchive;

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    names: Vec<String>,
    unpacked: u64,
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut names = Vec::new();
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).map_err(damaged)?;
            names.push(String::from_utf8_lossy(file.name_raw()).into_owned());
        }
        Ok(Self {
            zip,
            names,
            unpacked: 0,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    /// The names of the documents under a folder, such as `samples/`.
    pub fn documents_in(&self, folder: &str) -> Vec<String> {
        let mut names = self.names.clone();
        names.retain(|name| name.starts_with(folder) && name.ends_with(".json"));
        names
    }

    pub fn document<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let bytes = self.unpack(name)?;
        let text = decode_lossy(&bytes);
        json::admit(&text).map_err(|error| error.within(name))?;
        json::parse_as(&text).map_err(|cause| damaged(format!("{name}: {cause}")))
    }

    /// The stated size spares the work of unpacking, but it may be false.
    fn unpack(&mut self, name: &str) -> Result<Vec<u8>> {
        let admit = |size| Limit::EVIDENCE.admit("its unpacked content", size);
        let file = self.zip.by_name(name);
        let file = file.map_err(|cause| damaged(format!("{name}: {cause}")))?;
        admit(file.size().saturating_add(self.unpacked))?;
        let bytes = read_stream(file, name, Limit::EVIDENCE)?;
        self.unpacked += bytes.len() as u64;
        admit(self.unpacked)?;
        Ok(bytes)
    }
}
