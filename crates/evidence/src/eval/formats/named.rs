//! The fields that the user has named.

use crate::eval::run::Fields;

#[derive(Clone, Copy)]
pub struct Named<'a> {
    /// A file must have these.
    pub flags: &'a Fields,
    /// The config's, which count only where a file has them.
    pub usual: &'a Fields,
}
