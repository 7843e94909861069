//! Any of a Kafka log's files, of ordinary topics too, printed as kafka-dump-log prints them.
