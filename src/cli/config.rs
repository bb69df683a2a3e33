//! The config file. Its keys are the long names of the options that have an environment variable,
//! and its values become their defaults, so that the variables and the flags still win.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use clap::{Arg, Command};
use itertools::Itertools;
use toml::Value;

pub fn with_file_defaults(command: Command) -> Result<Command> {
    let early = command.clone().ignore_errors(true).try_get_matches().ok();
    let Some(path) = early.and_then(|matches| matches.get_one::<PathBuf>("config").cloned()) else {
        return Ok(command);
    };
    let read = || {
        let text = std::fs::read_to_string(&path)?;
        // The parser's own message quotes the line, which may hold a token.
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let line = text[..error.span().map_or(0, |span| span.start)].split('\n').count();
            anyhow!("line {line}: {}", error.message())
        })?;
        let known = keys(&command);
        if let Some(key) = table.keys().find(|key| !known.contains(key)) {
            bail!("`{key}` is not a setting; the settings are {}", known.join(", "));
        }
        Ok(table.into_iter().map(|(key, value)| (key, words(value))).collect())
    };
    let defaults = read().with_context(|| path.display().to_string())?;
    Ok(apply(command, &defaults))
}

fn key(arg: &Arg) -> Option<&str> {
    arg.get_long().filter(|&long| arg.get_env().is_some() && long != "config")
}

fn keys(command: &Command) -> Vec<String> {
    let own = command.get_arguments().filter_map(key).map(String::from);
    own.chain(command.get_subcommands().flat_map(keys)).sorted().dedup().collect()
}

fn words(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.into_iter().flat_map(words).collect(),
        other => vec![other.to_string()],
    }
}

fn apply(command: Command, defaults: &BTreeMap<String, Vec<String>>) -> Command {
    let with_default = |arg: Arg| match key(&arg).and_then(|key| defaults.get(key)) {
        Some(values) => arg.default_values(values),
        None => arg,
    };
    command.mut_args(with_default).mut_subcommands(|subcommand| apply(subcommand, defaults))
}
