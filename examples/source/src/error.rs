use std::fmt::Display;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Some input could not be used. It names the input and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{input}: {cause}")]
pub struct Error {
    input: String,
    cause: String,
    transient: bool,
}

impl Error {
    /// A fault in `input` that trying again will not cure.
    pub fn new(input: impl Display, cause: impl Display) -> Self {
        Self { input: without_keys(input), cause: without_keys(cause), transient: false }
    }

    /// A fault that may pass, such as a timeout.
    pub fn transient(input: impl Display, cause: impl Display) -> Self {
        Self { transient: true, ..Self::new(input, cause) }
    }

    /// Whether trying again may cure it.
    pub fn is_transient(&self) -> bool {
        self.transient
    }
}

/// `text` with the query and the password cut out of each URL in it. Parsers quote what they choke on.
fn without_keys(text: impl Display) -> String {
    static KEYS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\?[^\s"'`=]+=[^\s"'`]*|(://)[^\s/"'`]*@"#).expect("the pattern is valid")
    });
    KEYS.replace_all(&text.to_string(), "$1").into_owned()
}

#[test]
fn no_key_reaches_a_message() {
    let error = Error::new(
        "https://me:secret@host/a.json?key=secret",
        r#"invalid type: string "{z}.png?a=1&key=secret"; why?"#,
    );
    assert_eq!(error.to_string(), r#"https://host/a.json: invalid type: string "{z}.png"; why?"#);
}
