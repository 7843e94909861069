//! `kraftlog metadata-quorum describe`.

use std::time::Duration;

use clap::{ArgGroup, Args};

use super::layout;
use crate::cli::args::HealthFormat;
use crate::cli::connection::duration;
use crate::cli::{Console, Failure, Outcome};
use crate::live::Client;
use crate::live::quorum::Quorum;
use crate::render::{Format, Listing, Presentation, write_document};
use crate::wire::{Offset, Timestamp};
use crate::words;

/// Show the leader, the high watermark and how far each replica lags
#[derive(Args)]
#[command(
    group = ArgGroup::new("view").required(true),
    after_help = "\
Examples:
  kraftlog metadata-quorum --bootstrap-controller c1:9093 describe --replication --human-readable
  kraftlog metadata-quorum --bootstrap-server b1:9092 describe --status -o prometheus
  kraftlog metadata-quorum --bootstrap-server b1:9092 describe --status --max-lag-time 10s

Exit status with a limit: 0 fine, 1 a voter lags too far, 2 could not ask."
)]
pub struct Describe {
    /// A summary of the quorum
    #[arg(long, group = "view")]
    status: bool,

    /// One row for each voter and observer
    #[arg(long, group = "view")]
    replication: bool,

    /// With --replication, show how long ago each time was
    #[arg(long, conflicts_with = "status")]
    human_readable: bool,

    /// The format of the output; table is Kafka's layout
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: HealthFormat,

    /// Exit 1 if a voter is more than this many records behind the leader
    #[arg(long, value_name = "RECORDS")]
    max_lag: Option<u64>,

    /// Exit 1 if a voter was last caught up longer ago than this, such as 10s
    #[arg(long, value_name = "TIME", value_parser = duration)]
    max_lag_time: Option<Duration>,
}

impl Describe {
    pub fn has_limits(&self) -> bool {
        self.max_lag.is_some() || self.max_lag_time.is_some()
    }

    pub fn run(self, client: &mut Client, console: &mut Console) -> Outcome {
        let quorum = Quorum::describe(client, self.status && self.output == HealthFormat::Table)?;
        let look = Presentation { format: self.output.general().unwrap_or_default(), ..Presentation::default() };
        let written = match self.output.general() {
            None => layout::write_gauges(console, &quorum),
            Some(Format::Table) if self.status => layout::write_status(console, &quorum),
            Some(Format::Table) => {
                let now = self.human_readable.then(|| Timestamp(jiff::Timestamp::now().as_millisecond()));
                layout::write_replication(console, &quorum, now)
            }
            Some(_) if self.status => write_document(console, layout::status_document(&quorum), &look),
            Some(_) => {
                let mut listing = Listing::new(&[], &look);
                let mut push = |replica| listing.push(console, || layout::replica_row(&quorum, replica), Vec::new);
                quorum.replicas().try_for_each(&mut push).and_then(|()| listing.finish(console).map(drop))
            }
        };
        self.check_limits(&quorum, console);
        written.map_err(Failure::from)
    }

    /// Only voters count, since a broker that was shut down stays among the observers for minutes.
    fn check_limits(&self, quorum: &Quorum, console: &mut Console) {
        for voter in quorum.followers() {
            let (id, lag) = (voter.id, u64::try_from(quorum.lag(voter)).unwrap_or(0));
            match self.max_lag.filter(|limit| lag > *limit) {
                Some(_) if voter.log_end_offset < Offset::ZERO => {
                    console.error(format!("voter {id} has not fetched from this leader"))
                }
                Some(limit) => {
                    console.error(format!(
                        "voter {id} is {} behind, and --max-lag is {limit}",
                        words::count(lag, "record")
                    ));
                }
                None => {}
            }
            let limit_ms = self.max_lag_time.map(|limit| i64::try_from(limit.as_millis()).unwrap_or(i64::MAX));
            match (limit_ms, quorum.lag_time_ms(voter)) {
                (Some(_), None) => console.error(format!("voter {id} has not caught up with this leader")),
                (Some(limit), Some(time)) if time > limit => {
                    let (time, limit) = (words::duration(time), words::duration(limit));
                    console.error(format!("voter {id} was last caught up {time} ago, and --max-lag-time is {limit}"));
                }
                _ => {}
            }
        }
    }
}
