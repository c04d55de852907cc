use std::fmt::Display;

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
        Self { input: input.to_string(), cause: cause.to_string(), transient: false }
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
