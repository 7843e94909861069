//! `kraftlog shell` on a real pseudo-terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::Scratch;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use tempfile::TempDir;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const PROMPT: &str = "533 2026-12-25 05:48:35.032 /> ";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Terminal {
    fn open(source: &Path, home: &Path, pager: &str) -> Self {
        let keyboard = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard)).unwrap();
        let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
        let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let device = File::from(rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, 0.into()).unwrap());
        tcsetwinsize(&device, Winsize { ws_row: 24, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let mut command = crate::support::command();
        command.arg("shell").arg(source).env("TERM", "xterm").env("HOME", home).env("KRAFTLOG_PAGER", pager);
        command.env_remove("XDG_STATE_HOME").env_remove("KRAFTLOG_HISTORY");
        command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap()).stderr(device);
        // Only a controlling terminal turns Ctrl-C into a signal.
        let take_control = || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(std::io::stdin())?)
        };
        // SAFETY: between fork and exec this makes two system calls and takes no lock.
        #[allow(unsafe_code)]
        let child = unsafe { command.pre_exec(take_control) }.spawn().unwrap();
        // Without a queue, output that the test does not read holds the shell up.
        let ((sender, screen), mut output) = (mpsc::sync_channel(0), keyboard.try_clone().unwrap());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        Self { child, keyboard, screen, unread: Vec::new() }
    }

    fn on_incident(home: &TempDir, pager: &str) -> Self {
        let mut terminal = Self::open(&crate::support::fixture("incident/node-1"), home.path(), pager);
        terminal.expect("offsets 0 to 533");
        terminal.expect(PROMPT);
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Reads up to the text, and returns what came before it.
    #[track_caller]
    fn expect(&mut self, text: &str) -> String {
        loop {
            if let Some(at) = memchr::memmem::find(&self.unread, text.as_bytes()) {
                let read: Vec<u8> = self.unread.drain(..at + text.len()).collect();
                return String::from_utf8_lossy(&read[..at]).into();
            }
            match self.screen.recv_timeout(PATIENCE) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(_) => panic!("{text:?} did not appear in {:?}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    /// Presses Enter, and returns what the line printed before the next prompt.
    #[track_caller]
    fn enter(&mut self, keys: &str, prompt: &str) -> String {
        self.press(keys).press("\r").expect("\n");
        self.expect(prompt)
    }

    fn leave(mut self) {
        self.press(CTRL_D);
        while self.screen.recv_timeout(PATIENCE).is_ok() {}
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn tab_completes_commands_paths_and_fields() {
    let home = TempDir::new().unwrap();
    let mut terminal = Terminal::on_incident(&home, "");
    assert!(terminal.enter("pw\t", PROMPT).contains("/\r\n"));
    assert!(terminal.enter("cat\t/br\t16/fe\tn\t", PROMPT).contains("true\r\n"));
    assert!(terminal.enter("cat '/quotas/cl\t\t", PROMPT).contains("1.0E7\r\n"));
    assert!(terminal.enter("sho\tparti\t--top\tsol\t", PROMPT).contains("solo-0"));
    terminal.press("cd /topics/s\t\t").expect("scratch/");
    terminal.expect("solo/");
    terminal.enter("o\t", "05:48:35.032 /topics/solo> ");
    terminal.leave();
}

#[test]
fn ctrl_c_drops_a_line_or_cancels_a_command_and_keeps_the_shell() {
    let home = TempDir::new().unwrap();
    let mut terminal = Terminal::on_incident(&home, "");
    terminal.press("seek 100").expect("100");
    terminal.press(CTRL_C).expect("\n");
    terminal.expect(PROMPT);
    // This prints megabytes, far more than a terminal holds unread.
    terminal.press(&format!("cat{}; seek 100\r", " /".repeat(200))).expect("\"acls\"");
    let shown = terminal.press(CTRL_C).expect("interrupted");
    assert!(shown.matches("\"acls\"").count() < 100);
    terminal.expect(PROMPT);
    assert!(terminal.enter("nonsense", PROMPT).contains("there is no command 'nonsense'"));
    terminal.enter("seek 300", "300 2026-12-25 05:47:02.801 /> ");
    terminal.leave();
}

#[test]
fn only_long_output_goes_through_the_pager() {
    let home = TempDir::new().unwrap();
    let mut terminal = Terminal::on_incident(&home, "sed 's/^/paged:/; 2q'");
    assert!(terminal.enter("ls /brokers", PROMPT).contains("11  12  13  14  16\r\n"));
    // The pager leaves early, as a reader does who has seen enough.
    let shown = terminal.enter("cat / / / / / / / /", PROMPT);
    assert!(shown.contains("paged:{\r\npaged:  \"acls\": {\r\n") && !shown.contains("error"), "{shown}");
    terminal.leave();
}

#[test]
fn history_outlasts_the_shell() {
    let home = TempDir::new().unwrap();
    let mut terminal = Terminal::on_incident(&home, "");
    terminal.enter("cat /brokers/16/rack", PROMPT);
    terminal.leave();
    let mut terminal = Terminal::on_incident(&home, "");
    assert!(terminal.enter(UP, PROMPT).contains("\"rack-b\""));
    terminal.leave();
}

#[test]
fn history_is_not_saved_among_kafkas_files() {
    let copy = Scratch::of("incident/node-1");
    let mut terminal = Terminal::open(&crate::support::fixture("incident/node-1"), &copy.path, "");
    terminal.expect("history is not saved");
    terminal.expect(PROMPT);
    terminal.enter("pwd", PROMPT);
    terminal.leave();
    assert!(!copy.path.join(".local").exists());
}
