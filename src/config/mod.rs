//! The one reader of server, client and meta properties.

mod meta;
pub mod properties;
pub mod server;

pub use meta::MetaProperties;
pub use properties::Properties;
pub use server::ServerConfig;
