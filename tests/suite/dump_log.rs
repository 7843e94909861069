//! `dump-log` against what kafka-dump-log printed for the same files. `tests/interop` saves both.

use std::fs::File;
use std::io::Read;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{BINARY, Output, Scratch, command, edit, fixture};

const SEGMENT: &str = "orders-0/00000000000000000000.log";
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Kafka's arguments, exit status and standard output.
fn answer(name: &str) -> (String, i32, String) {
    let text = std::fs::read_to_string(fixture(&format!("dump-log/expected/{name}.txt"))).unwrap();
    let [arguments, exit, stdout] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!("{name} is cut short") };
    (arguments.into(), exit.strip_prefix("exit ").unwrap().parse().unwrap(), stdout.into())
}

fn dump_log(line: &str) -> Output {
    Output::of(command().current_dir(fixture("dump-log/files")).arg("dump-log").args(line.split_whitespace()))
}

#[test]
fn prints_what_kafka_printed() {
    let answers: Vec<_> = fixture("dump-log/expected").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(answers.len() > 10);
    for name in answers.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()) {
        let (arguments, status, wanted) = answer(name);
        let got = dump_log(&arguments).exits(status).stdout;
        wanted.lines().zip(got.lines()).for_each(|(wanted, got)| assert_eq!(wanted, got, "{name}"));
        assert_eq!(wanted, got, "{name}");
    }
}

#[test]
fn flags_can_be_abbreviated_joined_and_given_one_dash() {
    for line in [
        format!("--files={SEGMENT} --max-bytes=500 --deep-iteration"),
        format!("--f {SEGMENT} --max-b 500 --deep"),
        format!("-files {SEGMENT} -max-bytes=500 -deep-iteration --deep-iteration=false"),
    ] {
        assert_eq!(dump_log(&line).exits(0).stdout, answer("deep-iteration").2, "{line}");
    }
}

#[test]
fn a_mistake_in_the_arguments_exits_1() {
    for line in ["", "--deep-iteration", "--files", "--files a.log --max 5", "--files a.log --max-bytes -1"] {
        assert_eq!(dump_log(line).exits(1).says("error:").stdout, "");
    }
}

#[test]
fn it_runs_through_links() {
    let folder = tempfile::tempdir().unwrap();
    let (arguments, _, wanted) = answer("offsets");
    for name in ["kafka-dump-log", "kafka-dump-log.sh"] {
        let link = folder.path().join(name);
        std::os::unix::fs::symlink(BINARY, &link).unwrap();
        let got = Output::of(Command::new(link).current_dir(fixture("dump-log/files")).args(arguments.split(' ')));
        assert_eq!(got.exits(0).stdout, wanted);
    }
}

#[test]
fn a_decoder_class_of_the_users_own_is_refused_by_name() {
    dump_log(&format!("--files {SEGMENT} --value-decoder-class com.example.Avro")).exits(1).says("com.example.Avro");
    let string_decoder = format!("--files {SEGMENT} --key-decoder-class org.apache.kafka.tools.api.StringDecoder");
    assert_eq!(dump_log(&string_decoder).exits(0).stdout, answer("print-data-log").2);
}

#[test]
fn only_true_gaps_are_reported() {
    // The segment begins at 100, and compaction took 106.
    let stderr = dump_log("--deep-iteration --files compacted-0/00000000000000000100.log").exits(0).stderr;
    let mut lines = stderr.lines();
    assert!(lines.next().unwrap().starts_with("Non-consecutive offsets in /"));
    assert_eq!(lines.collect::<Vec<_>>(), ["  105 is followed by 107"]);
}

#[test]
fn damage_is_named_by_file_and_byte() {
    let sound_bytes = fixture("dump-log/files").join(SEGMENT).metadata().unwrap().len();
    let place = format!("zeroed-0/00000000000000000000.log is damaged at byte {sound_bytes}");
    dump_log("--files zeroed-0/00000000000000000000.log").exits(1).says(&place).says("hint:");
    dump_log("--files orders-0/7.log").exits(1).prints("Log starting offset: 7").says("orders-0/7.log");
}

#[test]
fn an_index_is_held_against_its_segment() {
    let copy = Scratch::of("dump-log/files/orders-0");
    let (index, mut offset) = (copy.path.join("00000000000000000000.index"), 0);
    edit(&index, |bytes| {
        offset = bytes[3];
        bytes[3] += 1;
    });
    let mismatch =
        format!("Mismatches in :{}\n  Index offset: {}, log offset: {offset}\n", index.display(), offset + 1);
    assert_eq!(dump_log(&format!("--verify-index-only --files {}", index.display())).exits(0).stderr, mismatch);
}

#[test]
fn a_segment_of_many_chunks_is_printed_in_order() {
    const COPIES: usize = 1000;
    let copy = Scratch::of("dump-log/files/orders-0");
    let segment = copy.path.join("00000000000000000000.log");
    edit(&segment, |bytes| *bytes = bytes.repeat(COPIES));
    let size = segment.metadata().unwrap().len() as usize / COPIES;
    let got = dump_log(&format!("--print-data-log --files {}", segment.display())).exits(0).stdout;

    let once = answer("print-data-log").2;
    let moved = |line: &str, by: usize| match line.split_once(" position: ") {
        Some((before, rest)) => {
            let (position, after) = rest.split_once(' ').unwrap();
            format!("{before} position: {} {after}", position.parse::<usize>().unwrap() + by)
        }
        None => line.to_owned(),
    };
    let wanted = (0..COPIES).flat_map(|copy| once.lines().skip(2).map(move |line| moved(line, copy * size)));
    assert!(got.lines().skip(2).eq(wanted));
}

#[test]
fn progress_shows_at_a_terminal_and_leaves_the_output_alone() {
    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};
    let copy = Scratch::of("dump-log/files/orders-0");
    let segment = copy.path.join("00000000000000000000.log");
    edit(&segment, |bytes| *bytes = bytes.repeat(1000));
    let line = format!("--files {}", segment.display());

    let mut screen = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let device = rustix::fs::open(pty::ptsname(&screen, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
    let mut dump = command();
    dump.arg("dump-log").args(line.split(' ')).env("TERM", "xterm").env_remove("NO_COLOR");
    // A pipe would end the bar. A socket stands in for a file that is slow to take the output.
    let (mut reader, writer) = std::os::unix::net::UnixStream::pair().unwrap();
    let mut child = dump.stdout(std::os::fd::OwnedFd::from(writer)).stderr(device).spawn().unwrap();
    drop(dump);

    // Nobody reads the socket yet, so the dump lasts until the bar has been seen.
    let (sender, seen) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = screen.read(&mut bytes) {
            let _ = sender.send(String::from_utf8_lossy(&bytes[..count]).into_owned());
        }
    });
    let mut shown = String::new();
    while !shown.contains("reading") {
        shown += &seen.recv_timeout(PATIENCE).expect("no bar appeared");
    }
    let mut output = Vec::new();
    reader.read_to_end(&mut output).unwrap();
    assert!(child.wait().unwrap().success() && output == dump_log(&line).stdout.as_bytes());
}

#[test]
fn its_help_says_that_it_prints_secrets() {
    dump_log("--help").exits(0).prints("secrets").prints("kraftlog dump");
}
