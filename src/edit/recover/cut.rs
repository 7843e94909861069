//! Where `--cut-at` points.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::repair::Copies;
use crate::edit::Report;
use crate::edit::backup::Request;
use crate::edit::error::Result;
use crate::log::Point;
use crate::wire::Offset;

#[derive(Debug, Clone)]
pub struct Cut {
    pub point: Point,
    /// As it was typed.
    pub text: String,
    pub zone: TimeZone,
}

impl Cut {
    /// With the zone, since a time in another one is another point.
    pub(super) fn arguments(&self) -> String {
        let unnamed = || self.zone.to_offset(Timestamp::now()).to_string();
        match self.zone.iana_name().map_or_else(unnamed, str::to_owned).as_str() {
            "UTC" => format!("--cut-at {}", self.text),
            zone => format!("--cut-at {} --tz {zone}", self.text),
        }
    }

    /// The first offset to go. `latest` is of the latest edit, if that had the same arguments.
    pub(super) fn offset(&self, copies: &Copies, latest: Option<&Request>, report: &mut Report) -> Result<Offset> {
        if let Some(offset) = self.point.plain_offset(&copies.best().node.log, &self.zone)? {
            return Ok(offset);
        }
        // A point such as end-5 moves with each cut, and a time falls outside the log.
        let Some(Request { arguments, offset, .. }) = latest else {
            return Ok(self.point.first_record(&copies.best().node.log, &self.zone)?);
        };
        report.actions.push(format!("take `{arguments}` to mean offset {offset}, as the latest edit did"));
        Ok(*offset)
    }
}
