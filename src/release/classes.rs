//! The classes that ship with Kafka, and that a configuration may name.

const PACKAGES: [&str; 2] = ["org.apache.kafka.", "kafka."];

pub const STANDARD_AUTHORIZER: &str = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
pub const ZOOKEEPER_AUTHORIZER: &str = "kafka.security.authorizer.AclAuthorizer";

/// The assignors of groups also have short names.
pub const BUILT_IN: &[&str] = &[
    STANDARD_AUTHORIZER,
    ZOOKEEPER_AUTHORIZER,
    "com.sun.security.auth.module.Krb5LoginModule",
    "kafka.metrics.KafkaCSVMetricsReporter",
    "org.apache.kafka.common.metrics.JmxReporter",
    "org.apache.kafka.common.replica.RackAwareReplicaSelector",
    "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder",
    "org.apache.kafka.common.security.oauthbearer.BrokerJwtValidator",
    "org.apache.kafka.common.security.oauthbearer.ClientCredentialsJwtRetriever",
    "org.apache.kafka.common.security.oauthbearer.ClientJwtValidator",
    "org.apache.kafka.common.security.oauthbearer.DefaultJwtRetriever",
    "org.apache.kafka.common.security.oauthbearer.DefaultJwtValidator",
    "org.apache.kafka.common.security.oauthbearer.FileJwtRetriever",
    "org.apache.kafka.common.security.oauthbearer.JwtBearerJwtRetriever",
    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule",
    "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler",
    "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler",
    "org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerValidatorCallbackHandler",
    "org.apache.kafka.common.security.plain.PlainLoginModule",
    "org.apache.kafka.common.security.plain.internals.PlainServerCallbackHandler",
    "org.apache.kafka.common.security.scram.ScramLoginModule",
    "org.apache.kafka.common.security.ssl.DefaultSslEngineFactory",
    "org.apache.kafka.coordinator.group.assignor.RangeAssignor",
    "org.apache.kafka.coordinator.group.assignor.SimpleAssignor",
    "org.apache.kafka.coordinator.group.assignor.UniformAssignor",
    "org.apache.kafka.server.log.remote.metadata.storage.TopicBasedRemoteLogMetadataManager",
    "org.apache.kafka.server.share.dlq.DefaultShareGroupDLQManager",
    "org.apache.kafka.server.share.dlq.NoOpShareGroupDLQManager",
    "org.apache.kafka.server.share.persister.DefaultStatePersister",
    "org.apache.kafka.server.share.persister.NoOpStatePersister",
    "range",
    "simple",
    "sticky",
    "uniform",
];

/// A plug-in is seldom there, so an unknown class in these packages is most likely misspelt or was removed.
pub fn is_in_kafkas_package(class: &str) -> bool {
    PACKAGES.iter().any(|package| class.starts_with(package))
}
