//! The lists of `show` that are worked out from a state: disks, racks and the configs in force.

use crate::cli::{Console, Outcome};
use crate::config::ServerConfig;
use crate::query::effective::{Setting, Viewpoint};
use crate::query::spread;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::render::views::{self, InEffect};
use crate::render::{Listing, Presentation};
use crate::source::Node;
use crate::state::{Image, Selector};
use crate::wire::NodeId;

pub fn list_disks(
    image: &Image,
    nodes: &[Node],
    selector: &Selector,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let mut listing = Listing::new(views::DISK_COLUMNS, look);
    for disk in spread::disks(image, nodes, selector) {
        listing.push(console, || views::disk_row(&disk), || views::disk_line(&disk))?;
    }
    console.finish(listing, look, "no disks at this point")
}

pub fn list_racks(image: &Image, selector: &Selector, look: &Presentation, console: &mut Console) -> Outcome {
    let mut listing = Listing::new(views::RACK_COLUMNS, look);
    for rack in &spread::racks(image, selector) {
        listing.push(console, || views::rack_row(rack), || views::rack_line(rack))?;
    }
    console.finish(listing, look, "no brokers at this point")
}

/// With `--topic`, `--broker` says whose view of the topic is wanted.
pub fn list_effective(
    image: &Image,
    nodes: &[Node],
    selector: &Selector,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let files: Vec<&ServerConfig> = nodes.iter().filter_map(|node| node.config.as_ref()).collect();
    let viewpoint =
        |id: NodeId| Viewpoint::of(image, Some(id), files.iter().copied().find(|file| file.node_id() == Some(id)));
    let mut listing = Listing::new(views::SETTING_COLUMNS, look);
    let mut lacks_file = false;
    let mut list = |resource_type, resource_name: &str, settings: Vec<Setting<'_>>, viewpoint: &Viewpoint<'_>| {
        lacks_file |= viewpoint.file.is_none();
        settings.iter().try_for_each(|setting| {
            let config = InEffect { resource_type, resource_name, setting, viewpoint };
            listing.push(console, || config.row(), || config.line(look))
        })
    };
    if !selector.names_topics() {
        let ids = if selector.brokers.is_empty() {
            image.brokers.keys().copied().collect()
        } else {
            selector.brokers.clone()
        };
        for id in ids {
            let viewpoint = viewpoint(id);
            list(BROKER_CONFIG, &id.to_string(), viewpoint.broker_settings(), &viewpoint)?;
        }
    }
    let mut viewer = None;
    if selector.names_topics() || selector.brokers.is_empty() {
        let with_file = files.iter().filter(|file| file.is_broker()).find_map(|file| file.node_id());
        viewer = selector.brokers.first().copied().or(with_file);
        let viewpoint = viewer.map_or_else(|| Viewpoint::of(image, None, None), viewpoint);
        for topic in image.topics.iter().filter(|topic| selector.covers_topic(&topic.name, Some(topic.id))) {
            list(TOPIC_CONFIG, &topic.name, viewpoint.topic_settings(&topic.name), &viewpoint)?;
        }
    }
    console.finish(listing, look, "no brokers or topics at this point")?;
    if let Some(id) = viewer {
        console.note(format!(
            "the topics' values are those on broker {id}; to see another broker's, give --topic and --broker"
        ));
    }
    if lacks_file {
        console.note("a broker's server.properties was not given; it may set values that are shown as defaults here");
    }
    Ok(())
}
