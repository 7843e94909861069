//! Whether a value fits a config key's type and rules, as Kafka's `ConfigDef` decides it.

use crate::wire::java_trim;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Short,
    Int,
    Long,
    Double,
    String,
    Password,
    Class,
    List,
}

impl Kind {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "boolean" => Self::Boolean,
            "short" => Self::Short,
            "int" => Self::Int,
            "long" => Self::Long,
            "double" => Self::Double,
            "string" => Self::String,
            "password" => Self::Password,
            "class" => Self::Class,
            "list" => Self::List,
            _ => return None,
        })
    }
}

/// `rules` is a cell of the table, such as `range=1..` or `one-of=a,b not-empty`.
pub(super) fn check(kind: Kind, rules: &str, value: &str) -> Result<(), String> {
    let value = java_trim(value);
    let number = check_kind(kind, value)?;
    let items: Vec<&str> = match kind {
        Kind::List if value.is_empty() => Vec::new(),
        Kind::List => value.split(',').map(str::trim_ascii).collect(),
        _ => vec![value],
    };
    for rule in rules.split_whitespace() {
        let (rule, allowed) = rule.split_once('=').unwrap_or((rule, ""));
        let choices = || allowed.split(',');
        let fault = match rule {
            "range" if number.is_some_and(|number| !choices().any(|range| is_in(range, number))) => {
                format!("must be {}", choices().map(describe_range).collect::<Vec<_>>().join(", or "))
            }
            "one-of" if !items.iter().all(|item| choices().any(|choice| choice == *item)) => describe_choices(allowed),
            "any-case" if !choices().any(|choice| choice.eq_ignore_ascii_case(value)) => describe_choices(allowed),
            "not-empty" if value.is_empty() => "must not be empty".into(),
            "no-empty-item" if items.contains(&"") => "has a comma too many".into(),
            "replica-list" if items != ["*"] && !items.iter().all(|item| is_replica(item)) => {
                "must be * or a list of PARTITION:BROKER".into()
            }
            // The rule `other` stands for code of Kafka's that the table cannot express.
            _ => continue,
        };
        return Err(fault);
    }
    Ok(())
}

/// Returns a number as the double with which Kafka compares it to a range.
fn check_kind(kind: Kind, value: &str) -> Result<Option<f64>, String> {
    let whole = |highest: i64| match value.parse::<i128>() {
        Ok(number) if number > highest.into() => Err(format!("must be at most {highest}")),
        Ok(number) if number < (-highest - 1).into() => Err(format!("must be at least {}", -highest - 1)),
        Ok(number) => Ok(Some(number as f64)),
        Err(_) => Err("must be a whole number".into()),
    };
    match kind {
        Kind::Short => whole(i16::MAX.into()),
        Kind::Int => whole(i32::MAX.into()),
        Kind::Long => whole(i64::MAX),
        Kind::Double => java_double(value).map(Some).ok_or_else(|| "must be a number".into()),
        Kind::Boolean if value.to_ascii_lowercase().parse::<bool>().is_err() => Err("must be true or false".into()),
        Kind::Class if value.is_empty() => Err("must name a class".into()),
        _ => Ok(None),
    }
}

/// Java allows a suffix such as `0.5f`, and has one spelling for each number that is not finite.
fn java_double(text: &str) -> Option<f64> {
    if ["NaN", "Infinity"].contains(&text.trim_start_matches(['+', '-'])) {
        return text.parse().ok();
    }
    let digits = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    if digits.contains(['n', 'N']) { None } else { digits.parse().ok() }
}

fn is_in(range: &str, number: f64) -> bool {
    let (lowest, highest) = range.split_once("..").unwrap_or_default();
    let is_below = lowest.parse().is_ok_and(|lowest: f64| number < lowest);
    let is_above = highest.parse().is_ok_and(|highest: f64| number > highest);
    !is_below && !is_above
}

fn describe_range(range: &str) -> String {
    match range.split_once("..").unwrap_or_default() {
        (lowest, "") => format!("at least {lowest}"),
        (lowest, highest) if lowest == highest => lowest.into(),
        (lowest, highest) => format!("from {lowest} to {highest}"),
    }
}

fn describe_choices(choices: &str) -> String {
    format!("can only be {}", choices.replace(',', ", "))
}

fn is_replica(item: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    item.is_empty() || item.split_once(':').is_some_and(|(partition, broker)| is_number(partition) && is_number(broker))
}
