//! The part of kafka-dump-log's argument grammar that clap lacks.

use std::ffi::OsString;

use clap::Arg;

/// Kafka takes one dash for two, ignores a value given to a switch, and lets a switch repeat.
pub fn translate(arguments: Vec<OsString>, grammar: &clap::Command) -> Vec<OsString> {
    let (mut translated, mut arguments) = (Vec::<OsString>::new(), arguments.into_iter());
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            translated.extend([argument].into_iter().chain(arguments));
            break;
        }
        let typed = argument.to_str().and_then(|word| word.strip_prefix("--").or(word.strip_prefix('-')));
        let (name, value) = match typed.and_then(|typed| typed.split_once('=')) {
            Some((name, value)) => (name, Some(value)),
            None => (typed.unwrap_or_default(), None),
        };
        let Some((long, flag)) = only_flag_starting_with(name, grammar) else {
            translated.push(if name == "help" { "--help".into() } else { argument });
            continue;
        };
        let spelt_out = OsString::from(format!("--{long}"));
        match value {
            _ if !flag.get_action().takes_values() => {
                if !translated.contains(&spelt_out) {
                    translated.push(spelt_out);
                }
            }
            Some(value) => translated.push(format!("--{long}={value}").into()),
            None if flag.is_allow_hyphen_values_set() => {
                translated.extend([spelt_out].into_iter().chain(arguments.next()))
            }
            None => translated.push(spelt_out),
        }
    }
    translated
}

fn only_flag_starting_with<'a>(typed: &str, grammar: &'a clap::Command) -> Option<(&'a str, &'a Arg)> {
    let flags = grammar.get_arguments().filter_map(|flag| Some((flag.get_long()?, flag)));
    let mut matching = flags.filter(|(long, _)| long.starts_with(typed));
    let first = matching.next()?;
    matching.next().is_none().then_some(first)
}
