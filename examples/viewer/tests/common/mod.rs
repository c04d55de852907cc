//! Running the command.
#![allow(dead_code)]

use std::path::Path;
use std::process::Command;

/// What one run gave.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

/// `hypso` with the words of `line` as its arguments, to run in `folder`.
pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hypso"));
    command.current_dir(folder).args(line.split_whitespace());
    command
}

pub fn run(mut command: Command) -> Run {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code(), out, err }
}

pub fn hypso(folder: &Path, line: &str) -> Run {
    run(command(folder, line))
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) {
        assert!(
            self.code == Some(code) && words.iter().all(|word| self.err.contains(word)),
            "{self:?}"
        );
    }
}

pub fn numbers(line: &str) -> Vec<f64> {
    line.split([',', '\n']).filter_map(|number| number.parse().ok()).collect()
}

/// The folder of real tiles and reference pictures.
pub fn test_data() -> std::path::PathBuf {
    std::env::var_os("HYPSO_TEST_DATA").expect("HYPSO_TEST_DATA names the data's folder").into()
}
