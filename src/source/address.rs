//! A SOURCE that names a running cluster. The command line fetches it; here it is only recognized.

use std::path::Path;

use crate::files::ReadError;

const SCHEME: &str = "kafka://";

/// The `HOST:PORT[,…]` of a SOURCE that starts with `kafka://`.
pub fn addresses_in(source: &Path) -> Option<&str> {
    let (scheme, addresses) = source.to_str()?.split_at_checked(SCHEME.len())?;
    scheme.eq_ignore_ascii_case(SCHEME).then(|| addresses.trim_end_matches('/'))
}

/// For all that needs files, as every edit does.
pub fn refuse_address(source: &Path) -> Result<(), ReadError> {
    match addresses_in(source) {
        Some(_) => Err(ReadError::NeedsFiles { path: source.to_owned() }),
        None => Ok(()),
    }
}
