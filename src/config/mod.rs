//! The one reader of server, client and meta properties.
//!
//! [`Properties`] decodes a file, [`ConfigFile`] fills in its variables, [`ServerConfig`] says what it means for a
//! node, and [`NodeConfig`] is what one Kafka release makes of that.

mod defaults;
mod file;
pub mod jaas;
mod late;
pub mod listener;
mod listeners;
mod login;
mod meta;
mod node;
pub mod properties;
mod providers;
mod reading;
pub mod scram;
pub mod server;
mod values;

pub use defaults::{MIN_ISR, StaticDefaults, UNCLEAN_ELECTIONS};
pub use file::{ConfigFile, Purpose, Unknown, has_blank};
pub use login::{ENABLED_MECHANISMS, Login, Route};
pub use meta::MetaProperties;
pub use node::NodeConfig;
pub use properties::Properties;
pub use reading::Fault;
pub use server::ServerConfig;
