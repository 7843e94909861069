//! `kraftlog export`, and the writing that `diff --as` shares with it.

use clap::{Args, ValueEnum};

use crate::cli::args::{SelectorArgs, ViewArgs};
use crate::cli::explain::diff::place;
use crate::cli::read::state::{Needs, StateArgs};
use crate::cli::{Console, Failure, Outcome};
use crate::export::{Changes, Form, Remarks, Request, reassignment, rows, script, strimzi};
use crate::render::{Format, Presentation};
use crate::state::{Change, Focus, Image, Kind, Replay, SeenNames};

/// The name that Strimzi's own examples use.
const USUAL_STRIMZI_CLUSTER: &str = "my-cluster";

/// Write topics, configs, ACLs and quotas in a form that can be applied to a cluster
///
/// It only prints, and changes nothing. What cannot be restored is named on standard error, and at the top of the
/// output. To undo a mistake in the same cluster, use `kraftlog diff --as`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog export /var/lib/kafka/data --as commands > restore.sh
  kraftlog export backup.tar.gz --as rows --show-secrets > rows.jsonl
  kraftlog export /var/lib/kafka/data --as reassignment --topic orders --at end-2h
  kraftlog export /var/lib/kafka/data --as strimzi --strimzi-cluster production")]
pub struct Export {
    #[command(flatten)]
    flags: ExportFlags,

    #[command(flatten)]
    state: StateArgs,

    #[command(flatten)]
    view: ViewArgs,
}

#[derive(Args)]
pub struct ExportFlags {
    /// What to write
    #[arg(long = "as", value_name = "FORM")]
    form: StateForm,

    /// Only these kinds of thing; repeatable. Without partitions, Kafka chooses the brokers of each topic
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kind: Vec<Kind>,

    /// With --as strimzi: the name of the Kafka resource [default: my-cluster]
    #[arg(long, value_name = "NAME", value_parser = resource_name)]
    strimzi_cluster: Option<String>,

    #[command(flatten)]
    selector: SelectorArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum StateForm {
    /// A shell script that calls Kafka's tools, for a cluster that runs
    Commands,
    /// Input for `kraftlog produce`, for a cluster that is stopped
    Rows,
    /// The JSON file of kafka-reassign-partitions.sh
    Reassignment,
    /// KafkaTopic and KafkaUser resources
    Strimzi,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ChangeForm {
    /// A shell script that calls Kafka's tools, for a cluster that runs
    Commands,
    /// Input for `kraftlog produce`, for a cluster that is stopped
    Rows,
    /// The JSON file of kafka-reassign-partitions.sh
    Reassignment,
}

impl From<StateForm> for Form {
    fn from(form: StateForm) -> Self {
        match form {
            StateForm::Commands => Self::Commands,
            StateForm::Rows => Self::Rows,
            StateForm::Reassignment => Self::Reassignment,
            StateForm::Strimzi => Self::Strimzi,
        }
    }
}

impl From<ChangeForm> for Form {
    fn from(form: ChangeForm) -> Self {
        match form {
            ChangeForm::Commands => Self::Commands,
            ChangeForm::Rows => Self::Rows,
            ChangeForm::Reassignment => Self::Reassignment,
        }
    }
}

impl Export {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.view.presentation(Format::Table, console);
        self.flags.check()?;
        let (replay, _) = self.state.open(self.flags.needs(), &look, console)?;
        self.flags.print(&replay, &look, console)
    }
}

impl ExportFlags {
    /// Refuses flags that do not go together.
    pub fn check(&self) -> Outcome {
        let form = Form::from(self.form);
        let (kinds, selector) = (form.kinds(&self.kind)?, self.selector.selector());
        if let [kind] = kinds[..] {
            selector.check_applies_to(kind)?;
        }
        if self.strimzi_cluster.is_some() && form != Form::Strimzi {
            return Err(Failure::new("--strimzi-cluster applies to --as strimzi only", "leave it out"));
        }
        if form == Form::Rows && kinds.contains(&Kind::Partitions) && !kinds.contains(&Kind::Topics) {
            return Err(Failure::new("a partition's row needs its topic's row", "give --kind topics,partitions"));
        }
        if form == Form::Strimzi && !selector.is_empty() && kinds == [Kind::Acls] {
            let message = "a KafkaUser must have all its ACLs, because Strimzi removes the others";
            return Err(Failure::new(message, "leave the selector out"));
        }
        Ok(())
    }

    fn needs(&self) -> Needs {
        let selector = self.selector.selector();
        let is_about_clients = |kind: &Kind| matches!(kind, Kind::Acls | Kind::Quotas | Kind::Users | Kind::Tokens);
        let needs_partitions = self.kind.is_empty() || !self.kind.iter().all(is_about_clients);
        Needs { focus: if needs_partitions { selector.focus() } else { Focus::NoPartitions }, election: false }
    }

    pub fn print(&self, replay: &Replay, look: &Presentation, console: &mut Console) -> Outcome {
        let (form, image, selector) = (Form::from(self.form), replay.image(), self.selector.selector());
        let kinds = form.kinds(&self.kind)?;
        // An ACL can be for a topic that does not exist.
        if !selector.is_empty() && kinds != [Kind::Acls] {
            SeenNames::of(image).verify(&selector).map_err(|error| error.at(replay))?;
        }
        let title = format!("Written by kraftlog, from the metadata at {}.", place(replay, look));
        if form == Form::Strimzi {
            let cluster = self.strimzi_cluster.as_deref().unwrap_or(USUAL_STRIMZI_CLUSTER);
            let request =
                strimzi::Request { image, cluster, kinds: &kinds, selector: &selector, secrets: look.secrets };
            let remarks = strimzi::write(&request, &title, console)?;
            warn(&remarks, console);
            if self.strimzi_cluster.is_none() {
                console.note(format!("the resources are for the cluster {cluster}; --strimzi-cluster names another"));
            }
            return Ok(());
        }
        let request = Request {
            form,
            secrets: look.secrets,
            present: &Image::default(),
            is_present_known: false,
            goal: image,
            undone: None,
            is_one_cluster: false,
            is_wanted: &|change: &Change<'_>, image: &Image| {
                kinds.contains(&change.kind()) && selector.covers_change(change, image)
            },
        };
        write_changes(request, &kinds, &title, console)
    }
}

/// For every form but Strimzi's, which has no way to state a change.
pub fn write_changes(request: Request<'_>, kinds: &[Kind], title: &str, console: &mut Console) -> Outcome {
    let changes = Changes::of(request);
    let remarks = match request.form {
        Form::Commands => script::write(&changes, title, kinds.contains(&Kind::Partitions), console)?,
        Form::Rows => rows::write(&changes, title, console)?,
        Form::Reassignment | Form::Strimzi => reassignment::write(&changes, console)?,
    };
    warn(&remarks, console);
    if changes.is_empty() {
        console.note("there is nothing to apply");
    }
    Ok(())
}

fn warn(remarks: &Remarks, console: &mut Console) {
    remarks.warnings().for_each(|warning| console.warn(warning));
}

fn resource_name(text: &str) -> Result<String, &'static str> {
    match strimzi::is_resource_name(text) {
        true => Ok(text.to_owned()),
        false => Err("a name in Kubernetes has only small letters, digits, dashes and dots"),
    }
}
