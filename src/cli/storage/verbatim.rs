//! Output that must equal Kafka's byte for byte, yet must not drive a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use crate::cli::Console;
use crate::render::text::escape;

impl Console {
    /// Writes UTF-8 text as it is, except that a terminal gets control characters escaped.
    pub fn write_verbatim(&mut self, text: &[u8]) -> io::Result<()> {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
        if !*IS_TERMINAL {
            return self.write_all(text);
        }
        let text = String::from_utf8_lossy(text);
        self.write_all(text.split('\n').map(escape).collect::<Vec<_>>().join("\n").as_bytes())
    }
}
