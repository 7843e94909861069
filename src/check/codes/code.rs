//! What a code is, and how a file declares some.

/// Gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Bytes are wrong or missing, or Kafka would refuse the directory.
    Error,
    /// A risk, or a cluster in poor health.
    Warning,
    Note,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A kind of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Code(pub(super) &'static Description);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Description {
    pub name: &'static str,
    pub group: &'static str,
    pub severity: Severity,
    pub meaning: &'static str,
    pub at_start: Option<&'static str>,
    pub next_step: &'static str,
}

impl Code {
    /// Scripts rely on it, so it never changes.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn group(self) -> &'static str {
        self.0.group
    }

    /// The usual one; [`Self::meaning`] names the exceptions.
    pub fn severity(self) -> Severity {
        self.0.severity
    }

    pub fn meaning(self) -> &'static str {
        self.0.meaning
    }

    /// What Kafka does at start. A code that has this needs a case in the interop harness.
    pub fn at_start(self) -> Option<&'static str> {
        self.0.at_start
    }

    /// `DIR` stands for the node's directory.
    pub fn next_step(self) -> &'static str {
        self.0.next_step
    }
}

/// Declares each code as a constant of [`Code`], and all of them as the file's `CODES`.
macro_rules! codes {
    (group: $group:literal, $(
        $constant:ident $name:literal $severity:ident {
            means: $means:literal,
            $(kafka: $kafka:literal,)?
            next: $next:expr,
        }
    )*) => {
        use super::code::{Code, Description, Severity};

        // They serve as the variants of an enum that is spread over several files.
        #[allow(non_upper_case_globals)]
        impl Code {
            $(pub const $constant: Self = Self(&Description {
                name: $name,
                group: $group,
                severity: Severity::$severity,
                meaning: $means,
                at_start: [$(Some($kafka),)? None][0],
                next_step: $next,
            });)*
        }

        pub const CODES: &[Code] = &[$(Code::$constant,)*];
    };
}

pub(super) use codes;
