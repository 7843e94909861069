//! `replicas` and `bundle`: on clusters that real Kafka wrote, and on brokers made up byte by byte.

mod anonymized;
mod bundles;
mod clusters;
mod folders;
mod histories;
mod made;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Output, command, fixture};

/// A scratch folder in which commands run.
pub struct Place(TempDir);

impl Place {
    fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the cluster of `fixtures/disks/NAME.tar.gz` in the folder `NAME`.
    fn with_cluster(name: &str) -> Self {
        let place = Self::empty();
        place.unpack(&fixture(&format!("disks/{name}.tar.gz")), "");
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Output {
        Output::of(command().args(line.split_whitespace()).current_dir(&self.0))
    }

    /// The rows of `replicas`, whatever its exit status.
    fn replicas(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("replicas {arguments} -o jsonl")).rows()
    }

    fn unpack(&self, archive: &Path, into: &str) {
        let packed = flate2::read::GzDecoder::new(std::fs::File::open(archive).unwrap());
        tar::Archive::new(packed).unpack(self.path(into)).unwrap();
    }

    /// Makes `FOLDER.tar`.
    fn pack(&self, folder: &str) {
        let mut tar = tar::Builder::new(std::fs::File::create(self.path(&format!("{folder}.tar"))).unwrap());
        tar.append_dir_all(folder, self.path(folder)).unwrap();
        tar.finish().unwrap();
    }
}

/// The values of some keys, as a JSON array with one array for each row.
fn pick(rows: &[Value], keys: &[&str]) -> Value {
    rows.iter().map(|row| keys.iter().map(|key| row[*key].clone()).collect::<Value>()).collect()
}
