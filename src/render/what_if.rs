//! The sentences and tables of `what-if`.

use super::text::{self, cells};
use super::{Cell, Column, Tone};
use crate::query::what_if::{Affected, Forecast, Harm, Loss, Outcome, Voters};
use crate::row::{Row, row};
use crate::state::Image;
use crate::wire::NodeId;
use crate::words::{self, count};

pub const COLUMNS: &[Column] = &[
    Column::text("PARTITION"),
    Column::text("OUTCOME"),
    Column::text("LEADER"),
    Column::text("ISR"),
    Column::number("MIN-ISR").optional(1),
    Column::text("ELECTION"),
];

pub const LOSS_COLUMNS: &[Column] = &[Column::text("CANNOT LOSE"), Column::text("BECAUSE")];

/// The answer in one sentence.
pub fn verdict(forecast: &Forecast<'_>, down: &[NodeId], image: &Image) -> Cell {
    let noun = if down.iter().all(|id| image.brokers.contains_key(id)) { "broker" } else { "node" };
    let nodes = format!("{noun}{} {}", if down.len() == 1 { "" } else { "s" }, words::some_of(down, 12));
    if !forecast.harm.is_safe() {
        return Cell::toned(format!("It is not safe to stop {nodes}: {}.", harms(&forecast.harm)), Tone::Bad);
    }
    let elected = forecast.affected.iter().filter(|affected| affected.after.election.is_some()).count();
    let effects = match forecast.affected.len() {
        0 => "no partition would change".into(),
        all => format!(
            "{} would lose a replica, and {} of them would get a new leader",
            count(all, "partition"),
            words::thousands(elected)
        ),
    };
    Cell::toned(format!("It is safe to stop {nodes}: {effects}."), Tone::Good)
}

fn harms(harm: &Harm) -> String {
    let counted = [
        (harm.unclean, "would have an unclean election, which may lose messages"),
        (harm.offline, "would go offline"),
        (harm.under_min_isr, "would refuse acks=all writes"),
    ];
    let counted = counted.into_iter().filter(|(number, _)| *number > 0);
    let mut parts: Vec<String> =
        counted.map(|(number, what)| format!("{} {what}", count(number, "partition"))).collect();
    if harm.voters.lose_majority() {
        parts.insert(0, "the quorum would lose its majority".into());
    }
    words::join(parts, "; ")
}

pub fn quorum(voters: &Voters) -> String {
    let left = format!("{} of {} would be left", voters.left(), count(voters.all, "voter"));
    let left = match voters.fenced {
        0 => left,
        fenced => format!("{left}, without {} that is fenced as a broker", count(fenced, "voter")),
    };
    if voters.all == 0 {
        "The log does not show the voters here, so the quorum was not checked.".into()
    } else if voters.stopped == 0 {
        "The quorum keeps its voters.".into()
    } else if voters.lose_majority() {
        format!("The quorum stops: {left}. No leader is then elected, so what follows happens only once it is back.")
    } else {
        format!("The quorum survives if the other voters run: {left}.")
    }
}

pub fn survey_verdict(losses: &[Loss<'_>]) -> Cell {
    let (brokers, racks): (Vec<&Loss>, Vec<&Loss>) = losses.iter().partition(|loss| loss.broker.is_some());
    let share = |all: &[&Loss], noun| {
        format!("{} of {}", all.iter().filter(|loss| !loss.harm.is_safe()).count(), count(all.len(), noun))
    };
    match (losses.iter().all(|loss| loss.harm.is_safe()), racks.is_empty()) {
        (true, true) => Cell::toned("The cluster can lose any one broker.", Tone::Good),
        (true, false) => Cell::toned("The cluster can lose any one broker, and any one rack.", Tone::Good),
        (false, true) => Cell::toned(format!("The cluster cannot lose {}.", share(&brokers, "broker")), Tone::Bad),
        (false, false) => Cell::toned(
            format!("The cluster cannot lose {}, and {}.", share(&brokers, "broker"), share(&racks, "rack")),
            Tone::Bad,
        ),
    }
}

pub fn row<'a>(Affected { before, after, min_isr, outcome }: &'a Affected<'_>) -> Row<'a> {
    row! {
        "topic": before.topic_name(),
        "topicId": before.topic_id(),
        "partition": before.index(),
        "leader": after.leader,
        "isr": &after.isr[..],
        "eligibleLeaderReplicas": &after.eligible[..],
        "replicas": &after.replicas[..],
        "minIsr": *min_isr,
        "outcome": outcome.map(Outcome::name),
        "election": after.election.map(|election| election.name()),
        "before": row! { "leader": before.leader(), "isr": before.isr() },
    }
}

pub fn line(affected: &Affected<'_>) -> Vec<Cell> {
    let Affected { before, after, min_isr, outcome } = affected;
    let change = |old: String, new: String| if old == new { new } else { format!("{old} → {new}") };
    let tone_if = |is_bad| if is_bad { Tone::Bad } else { Tone::Plain };
    let is_unavailable = matches!(outcome, Some(Outcome::Offline | Outcome::UnderMinIsr));
    cells![
        before,
        Cell::toned(outcome.map_or("fine", Outcome::name), tone_if(is_unavailable)),
        change(text::leader(before.leader()), text::leader(after.leader)),
        change(text::ids(before.isr()), text::ids(&after.isr)),
        min_isr,
        Cell::toned(after.election.map_or("", |election| election.name()), tone_if(affected.may_lose_writes())),
    ]
}

pub fn loss_row<'a>(Loss { broker, rack, brokers, harm }: &'a Loss<'_>) -> Row<'a> {
    row! {
        "brokerId": *broker,
        "rack": *rack,
        "brokers": &brokers[..],
        "offline": harm.offline,
        "underMinIsr": harm.under_min_isr,
        "unclean": harm.unclean,
        "losesQuorum": harm.voters.lose_majority(),
    }
}

pub fn loss_line(loss: &Loss<'_>) -> Vec<Cell> {
    let subject = match loss.broker {
        Some(id) => format!("broker {id}"),
        None => format!("rack {}", loss.rack.unwrap_or_default()),
    };
    cells![subject, harms(&loss.harm)]
}
