//! Variables such as `${env:LOG_DIRS}` in a configuration, for the three providers that ship with Kafka.

use std::path::Path;

use super::Refusal;
use crate::config::{Properties, server};

const PACKAGE: &str = "org.apache.kafka.common.config.provider.";

/// A setting with its variables filled in. Text that names no configured provider stays, as in Kafka.
pub fn resolve(properties: &Properties, key: &str) -> Result<Option<String>, Refusal> {
    let Some(mut rest) = properties.get(key) else { return Ok(None) };
    let (providers, mut resolved) = (properties.list("config.providers"), String::new());
    while let Some((before, after)) = rest.split_once("${")
        && let Some((variable, after)) = after.split_once('}')
    {
        resolved.push_str(before);
        match variable.split_once(':').filter(|(provider, _)| providers.contains(provider)) {
            Some((provider, reference)) => {
                let class = properties.get(&format!("config.providers.{provider}.class")).unwrap_or_default();
                resolved.push_str(&look_up(class, reference).map_err(|reason| {
                    let message = format!("cannot fill in ${{{variable}}} in {key}: {reason}");
                    Refusal::new(message, "format with a copy of the configuration that spells the value out")
                })?);
            }
            None => resolved.push_str(&format!("${{{variable}}}")),
        }
        rest = after;
    }
    Ok(Some(resolved + rest))
}

fn look_up(class: &str, reference: &str) -> Result<String, String> {
    let (path, name) = reference.split_once(':').unwrap_or(("", reference));
    let read = |path: &Path| server::read_file(path).map_err(|error| error.to_string());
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
