//! Variables such as `${env:LOG_DIRS}` in a configuration, for the three providers that ship with Kafka.

use std::path::Path;

use super::Properties;
use crate::files::SourceFile;

const PACKAGE: &str = "org.apache.kafka.common.config.provider.";

/// A value with its variables filled in, or why one cannot be. Text that names no provider stays, as in Kafka.
pub fn fill_in(properties: &Properties, mut rest: &str) -> Result<String, String> {
    let mut filled = String::new();
    while let Some((before, after)) = rest.split_once("${")
        && let Some((variable, after)) = after.split_once('}')
    {
        filled += before;
        let (provider, reference) = variable.split_once(':').unwrap_or_default();
        if properties.list("config.providers").contains(&provider) {
            let class = properties.get(&format!("config.providers.{provider}.class")).unwrap_or_default();
            filled += &look_up(class, reference).map_err(|reason| format!("${{{variable}}}: {reason}"))?;
        } else {
            filled += &format!("${{{variable}}}");
        }
        rest = after;
    }
    Ok(filled + rest)
}

fn look_up(class: &str, reference: &str) -> Result<String, String> {
    let (path, name) = reference.split_once(':').unwrap_or(("", reference));
    match class.strip_prefix(PACKAGE) {
        Some("EnvVarConfigProvider") => std::env::var(name).map_err(|error| error.to_string()),
        Some("DirectoryConfigProvider") => Ok(String::from_utf8_lossy(&read(&Path::new(path).join(name))?).into()),
        Some("FileConfigProvider") => {
            let file = Properties::parse(&read(Path::new(path))?).map_err(|error| format!("{path}: {error}"))?;
            file.property(name).map(|found| found.value.clone()).ok_or_else(|| format!("{path} does not set {name}"))
        }
        _ => Err(format!("only Kafka can run the provider class '{class}'")),
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let file = SourceFile::open(path).map_err(|error| error.to_string())?;
    // A pipe could hold us for ever, and reading it would take its bytes from Kafka.
    if !path.is_file() {
        return Err(format!("{} is not an ordinary file", path.display()));
    }
    file.read_small().map_err(|error| error.to_string())
}
