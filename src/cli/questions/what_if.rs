//! `kraftlog what-if`.

use clap::Args;

use crate::cli::args::{ListOutputArgs, SelectorArgs};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::read::state::{Needs, StateArgs};
use crate::cli::{Console, Outcome};
use crate::config::{MIN_ISR, UNCLEAN_ELECTIONS};
use crate::query::what_if::{forecast, nodes_named, single_losses};
use crate::render::{Listing, Presentation, what_if};
use crate::state::{BrokerState, Image, Replay, SeenNames, Selector};
use crate::wire::NodeId;

/// Say what would happen if brokers or a rack went down
///
/// It works out what the controller would do. It says which partitions would go offline or stop taking writes with
/// acks=all, which brokers would take over, and whether the quorum would survive. Without --down or --rack, it lists
/// every broker and rack that the cluster cannot afford to lose.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog what-if /etc/kafka/server.properties --down 12 && systemctl restart kafka
  kraftlog what-if /var/lib/kafka/data --rack eu-west-1a
  kraftlog what-if bundle.tar.gz --at before:285

Exit status: 0 if it is safe. 1 if a partition would go offline, fall under its min ISR or need an unclean election,
if the quorum would stop, or if the log is damaged. 2 if the command could not run.")]
pub struct WhatIf {
    #[command(flatten)]
    flags: WhatIfFlags,

    #[command(flatten)]
    state: StateArgs,

    #[command(flatten)]
    output: ListOutputArgs,
}

#[derive(Args)]
pub struct WhatIfFlags {
    /// The brokers or controllers that go down, in this order
    #[arg(long, value_name = "ID", num_args = 1.., value_delimiter = ',')]
    down: Vec<NodeId>,

    /// Every broker of this rack goes down; repeatable
    #[arg(long, value_name = "RACK", allow_hyphen_values = true)]
    rack: Vec<String>,

    #[command(flatten)]
    selector: SelectorArgs,
}

impl WhatIf {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let needs = Needs { focus: self.flags.selector.selector().focus(), election: true };
        let (replay, _) = self.state.open(needs, &look, console)?;
        self.flags.print(&replay, &look, console)
    }
}

impl WhatIfFlags {
    pub fn print(&self, replay: &Replay, look: &Presentation, console: &mut Console) -> Outcome {
        let (image, selector) = (replay.image(), self.selector.selector());
        if !selector.is_empty() {
            SeenNames::of(image).verify(&selector).map_err(|error| error.at(replay))?;
            console.note("only the selected partitions are judged");
        }
        let is_safe = if self.down.is_empty() && self.rack.is_empty() {
            list_weak_points(image, &selector, look, console)?
        } else {
            list_affected(image, &nodes_named(image, &self.down, &self.rack)?, &selector, look, console)?
        };
        if !is_safe {
            console.raise_status(FOUND_ERRORS);
        }
        let lacks_minimum = image.topics.iter().any(|topic| image.topic_config(&topic.name, MIN_ISR).is_none());
        if lacks_minimum && image.defaults.min_isr.is_none() {
            console.note(format!(
                "{MIN_ISR} is taken as 1 where the log does not set it; a broker's server.properties may say otherwise"
            ));
        }
        Ok(())
    }
}

/// Returns whether it is safe.
fn list_affected(
    image: &Image,
    down: &[NodeId],
    selector: &Selector,
    look: &Presentation,
    console: &mut Console,
) -> Outcome<bool> {
    let forecast = forecast(image, down, selector);
    let sentences = [what_if::verdict(&forecast, down, image), what_if::quorum(&forecast.harm.voters).into()];
    console.answer(&sentences, !forecast.affected.is_empty(), look)?;
    let mut listing = Listing::new(what_if::COLUMNS, look);
    for affected in &forecast.affected {
        listing.push(console, || what_if::row(affected), || what_if::line(affected))?;
    }
    listing.finish(console)?;
    for id in down.iter().filter(|id| image.brokers.get(id).is_some_and(|it| it.state() == BrokerState::Fenced)) {
        console.note(format!("broker {id} is fenced already"));
    }
    if forecast.doubts_unclean_setting {
        console.note(format!(
            "{UNCLEAN_ELECTIONS} is taken as false; if a controller's server.properties sets it, some of the offline \
             partitions get an unclean election instead"
        ));
    }
    Ok(forecast.harm.is_safe())
}

/// Returns whether there are none.
fn list_weak_points(image: &Image, selector: &Selector, look: &Presentation, console: &mut Console) -> Outcome<bool> {
    let losses = single_losses(image, selector);
    let is_safe = losses.iter().all(|loss| loss.harm.is_safe());
    console.answer(&[what_if::survey_verdict(&losses)], !is_safe, look)?;
    let mut listing = Listing::new(what_if::LOSS_COLUMNS, look);
    for loss in losses.iter().filter(|loss| !loss.harm.is_safe()) {
        listing.push(console, || what_if::loss_row(loss), || what_if::loss_line(loss))?;
    }
    listing.finish(console)?;
    if image.quorum.voter_ids().is_empty() {
        console.note("the log does not show the voters here, so the quorum was not checked");
    }
    Ok(is_safe)
}
