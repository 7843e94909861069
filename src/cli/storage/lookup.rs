//! `storage version-mapping` and `storage feature-dependencies`.

use std::io::Write;

use super::installation;
use crate::cli::{Console, Outcome};
use crate::edit::format::features::{self, version_name};
use crate::record::version::METADATA_VERSION;
use crate::release::{NEWEST, default_levels};

pub fn version_mapping(release: Option<&str>, console: &mut Console) -> Outcome {
    let release = match release {
        Some(release) => release,
        None => version_name(installation::release(false, console)?.unwrap_or(NEWEST).newest),
    };
    let version = features::parse_release(release, true)?;
    writeln!(console, "{METADATA_VERSION}={} ({release})", version.0)?;
    for (feature, level) in default_levels(version) {
        writeln!(console, "{feature}={level}")?;
    }
    Ok(())
}

pub fn feature_dependencies(arguments: &[String], console: &mut Console) -> Outcome {
    for argument in arguments {
        let (feature, level) = features::parse_level(argument)?;
        if feature == METADATA_VERSION {
            let name = version_name(features::known_version(level, true)?);
            writeln!(console, "{feature}={level} ({name}) has no dependencies.")?;
        } else if let Some(needed) = features::requirement(feature, level)? {
            writeln!(console, "{feature}={level} requires:\n    {METADATA_VERSION}={needed}")?;
        } else {
            writeln!(console, "{feature}={level} has no dependencies.")?;
        }
    }
    Ok(())
}
