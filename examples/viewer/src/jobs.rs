//! A file of jobs: on each line, a JSON object whose keys are the command's options.

use anyhow::{Context, Result, anyhow};
use clap::{Args, Command, FromArgMatches};
use serde_json::{Map, Value};

/// The command's own arguments, with those of one `line` over them.
///
/// A value is what would be typed, or a list for what has commas. `true` is a switch.
pub fn parse<T: Args + FromArgMatches>(line: &str) -> Result<T> {
    let job: Map<String, Value> = serde_json::from_str(line).context("it is not a JSON object")?;
    let command =
        T::augment_args(Command::new("a job")).args_override_self(true).no_binary_name(true);
    let typed = std::env::args_os().skip(2).map(crate::numbers::shield_negative);
    let shared = command.clone().try_get_matches_from(typed)?;

    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut options = Map::new();
    for argument in command.get_arguments() {
        let id = argument.get_id().as_str();
        if shared.value_source(id) == Some(clap::parser::ValueSource::CommandLine) {
            let values = shared
                .get_raw(id)
                .into_iter()
                .flatten()
                .map(|value| value.to_string_lossy().trim_start().to_owned());
            options.insert(
                id.to_owned(),
                if argument.get_action().takes_values() { values.collect() } else { true.into() },
            );
        }
    }
    for (key, value) in job {
        let values = match (&*key, value) {
            ("dem", Value::Array(sources)) => sources.into(),
            ("size", Value::Array(sides)) => {
                vec![Vec::from_iter(sides.iter().map(text)).join("x")].into()
            }
            (_, Value::Array(numbers)) => {
                vec![Vec::from_iter(numbers.iter().map(text)).join(",")].into()
            }
            (_, Value::Bool(switch)) => switch.into(),
            (_, Value::Null) => false.into(),
            (_, value) => Value::Array(vec![value]),
        };
        options.insert(key.replace('-', "_"), values);
    }
    options.remove("jobs");

    let (style, mut words) = (options.remove("style"), Vec::new());
    for (id, values) in &options {
        let flag = format!("--{}", id.replace('_', "-"));
        words.extend(
            values.as_array().into_iter().flatten().map(|value| format!("{flag}={}", text(value))),
        );
        words.extend((values == true).then_some(flag));
    }
    words.extend(
        style
            .iter()
            .filter_map(|style| style.get(0))
            .flat_map(|style| ["--".to_owned(), text(style)]),
    );
    let brief = |error: clap::Error| {
        anyhow!(
            "{}",
            error
                .to_string()
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ")
        )
    };
    T::from_arg_matches(&command.try_get_matches_from(words).map_err(brief)?).map_err(brief)
}
