//! One node of the tree. A directory holds the way to its children, and builds them only when asked.

use super::path::{Pattern, TOPIC_CONFIGS, encode};
use crate::record::codes::TOPIC_CONFIG;
use crate::row::Value;
use crate::state::{ConfigEntry, Entity, Image, Topic};

/// What a topic has besides its partitions.
const TOPIC_PARTS: [&str; 3] = [TOPIC_CONFIGS, "topic", "topicId"];

pub type Children<'a> = Box<dyn Iterator<Item = (String, Node<'a>)> + 'a>;
type Lookup<'a> = Box<dyn Fn(&str) -> Option<Node<'a>> + 'a>;

pub struct Node<'a> {
    pub body: Body<'a>,
    /// Finds a child that is unlisted, or one of many without listing them.
    lookup: Option<Lookup<'a>>,
}

pub enum Body<'a> {
    Directory(Box<dyn Fn() -> Children<'a> + 'a>),
    /// A directory of partitions that has values of its own.
    Topic(&'a Topic, &'a Image),
    Entity(Entity<'a>),
    Value(Value<'a>),
    /// A leaf of Kafka's tree.
    Text(Box<dyn Fn() -> String + 'a>),
}

impl<'a> From<Body<'a>> for Node<'a> {
    fn from(body: Body<'a>) -> Self {
        Self { body, lookup: None }
    }
}

impl<'a> Node<'a> {
    pub fn directory<Name: Into<String>, List>(list: impl Fn() -> List + 'a) -> Self
    where
        List: IntoIterator<Item = (Name, Self), IntoIter: 'a>,
    {
        Body::Directory(Box::new(move || Box::new(list().into_iter().map(|(name, node)| (name.into(), node))))).into()
    }

    pub fn value(value: impl Into<Value<'a>>) -> Self {
        Body::Value(value.into()).into()
    }

    pub fn text<Text: ToString>(write: impl Fn() -> Text + 'a) -> Self {
        Body::Text(Box::new(move || write().to_string())).into()
    }

    pub fn with_lookup(self, lookup: impl Fn(&str) -> Option<Self> + 'a) -> Self {
        Self { lookup: Some(Box::new(lookup)), ..self }
    }

    pub fn is_directory(&self) -> bool {
        matches!(self.body, Body::Directory(_) | Body::Topic(..))
    }

    pub fn children(&self) -> Children<'a> {
        match self.body {
            Body::Directory(ref list) => list(),
            Body::Topic(topic, image) => Box::new(
                image.topics.partitions_of(topic).map(|one| (one.index().to_string(), Entity::Partition(one).into())),
            ),
            _ => Box::new(std::iter::empty()),
        }
    }

    pub fn child(&self, name: &str) -> Option<Self> {
        let found = self.lookup.as_ref().and_then(|lookup| lookup(name));
        found.or_else(|| part_of(&self.body, name)).or_else(|| {
            let find = |is_it: &dyn Fn(&str) -> bool| self.children().find(|(listed, _)| is_it(listed));
            // Kafka lists names as they are, slashes and all, so those are reached by their encoding.
            let (_, child) = find(&|listed| listed == name).or_else(|| find(&|listed| encode(listed) == name))?;
            Some(child)
        })
    }

    /// The fields of a leaf, which are reached like children but not listed.
    pub fn fields(&self) -> Children<'a> {
        let Body::Entity(entity) = &self.body else { return Box::new(std::iter::empty()) };
        let Value::Object(row) = value_of(entity) else { return Box::new(std::iter::empty()) };
        Box::new(row.0.into_iter().map(|(key, value)| (key.to_owned(), Self::value(value))))
    }

    /// The children or fields that one step of a glob names.
    pub fn matching<'p>(&self, pattern: &'p Pattern) -> Box<dyn Iterator<Item = (String, Self)> + 'p>
    where
        'a: 'p,
    {
        match pattern.literal() {
            Some(name) => Box::new(self.child(name).map(|child| (name.to_owned(), child)).into_iter()),
            None => Box::new(self.children().chain(self.fields()).filter(|(name, _)| pattern.matches(name))),
        }
    }

    /// All that is worth offering to someone who types a path through this node.
    pub fn suggestions(&self) -> impl Iterator<Item = (String, Self)> {
        let parts: &[&str] = if matches!(self.body, Body::Topic(..)) { &TOPIC_PARTS } else { &[] };
        let parts = parts.iter().filter_map(|name| Some(((*name).to_owned(), self.child(name)?)));
        self.children().chain(self.fields()).chain(parts)
    }

    /// `None` for a directory.
    pub fn leaf(&self) -> Option<Value<'a>> {
        match &self.body {
            Body::Directory(_) | Body::Topic(..) => None,
            Body::Entity(entity) => Some(value_of(entity)),
            Body::Value(value) => Some(value.clone()),
            Body::Text(write) => Some(write().into()),
        }
    }
}

impl<'a> From<Entity<'a>> for Node<'a> {
    fn from(entity: Entity<'a>) -> Self {
        Body::Entity(entity).into()
    }
}

/// A config or quota is just its value, since its path says the rest.
fn value_of<'a>(entity: &Entity<'a>) -> Value<'a> {
    let fields = entity.fields();
    match entity {
        Entity::Config(_) | Entity::Quota(_) => fields.get("value").cloned().unwrap_or(Value::Null),
        _ => fields.into(),
    }
}

/// What is below a topic or an entity. Apart from partitions this is unlisted: each field, and Kafka 3.3's names.
fn part_of<'a>(body: &Body<'a>, name: &str) -> Option<Node<'a>> {
    match (body, name) {
        (Body::Topic(topic, _), "topic" | "name") => Some(Node::value(&*topic.name)),
        (Body::Topic(topic, _), "topicId" | "id") => Some(Node::value(topic.id)),
        (Body::Topic(topic, image), TOPIC_CONFIGS) => Some(settings(image, TOPIC_CONFIG, &topic.name)),
        (Body::Topic(topic, image), _) => {
            Some(Entity::Partition(image.topics.partition(topic, name.parse().ok()?)?).into())
        }
        (Body::Entity(entity @ Entity::Partition(_)), "data")
        | (Body::Entity(entity @ Entity::Broker(_)), "registration") => Some((*entity).into()),
        (Body::Entity(Entity::Broker(broker)), "isFenced") => Some(Node::value(broker.registration.fenced)),
        (Body::Entity(entity), _) => entity.fields().get(name).cloned().map(Node::value),
        _ => None,
    }
}

/// The configs of one resource.
pub fn settings<'a>(image: &'a Image, resource_type: i8, resource_name: &'a str) -> Node<'a> {
    Node::directory(move || {
        image.settings(resource_type, resource_name).into_iter().flatten().map(move |(name, value)| {
            (encode(name), Entity::Config(ConfigEntry { resource_type, resource_name, name, value }).into())
        })
    })
}
