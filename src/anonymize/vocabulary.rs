//! The words that Kafka itself uses. Text that has no others names nobody, and can stay.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::release::keys;

/// Those that the table of config keys lacks.
const MORE_WORDS: &str = "
    kraft eligible confluent automq test feature
    producer consumer byte rate request percentage controller mutation connection creation user client id ip
    bootstrap records zk migration cluster
    super users allow everyone if no acl found param
    internal external replication public private host local
    plain scram sha 256 512 oauthbearer pkcs12 pem earliest
    standardauthorizer aclauthorizer plainloginmodule scramloginmodule oauthbearerloginmodule
    com sun module krb5loginmodule
    provider env dir envvarconfigprovider fileconfigprovider directoryconfigprovider";

static WORDS: LazyLock<HashSet<String>> =
    LazyLock::new(|| words(keys::TABLE).chain(words(MORE_WORDS)).map(str::to_ascii_lowercase).collect());

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|character: char| character.is_ascii() && !character.is_ascii_alphanumeric());
    parts.filter(|word| !word.is_empty())
}

pub fn is_kafkas(text: &str) -> bool {
    words(text).all(|word| WORDS.contains(&word.to_ascii_lowercase()))
}
