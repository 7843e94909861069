# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_kraftlog_global_optspecs
    string join \n h/help V/version
end

function __fish_kraftlog_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_kraftlog_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_kraftlog_using_subcommand
    set -l cmd (__fish_kraftlog_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c kraftlog -n "__fish_kraftlog_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -s V -l version -d 'Print version'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "status" -d 'Sum up a node on one screen: its files, its versions, the quorum, and any trouble'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "dump" -d 'List the records, in order'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "show" -d 'Show the state at a point: brokers, partitions, configs and the rest'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "history" -d 'List every change to brokers, topics or another kind of thing, with the old and new values'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "stats" -d 'Show what fills the log: records and bytes by type, topic, broker and time'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "shell" -d 'Browse the state as a tree of files, at any point in time'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "metadata-shell" -d 'Browse one checkpoint or segment; stands in for kafka-metadata-shell.sh'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "diff" -d 'Show what was added, removed and changed between two points, or two sources'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "timeline" -d 'Say what was unavailable, why, and what was lost, then list the incidents'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "why" -d 'Explain how a partition came to be as it is'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "report" -d 'Write the post-mortem, as text for a ticket or as one HTML page'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "what-if" -d 'Say what would happen if brokers or a rack went down'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "can" -d 'Say whether a principal may do something, and which ACLs decide it'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "export" -d 'Write topics, configs, ACLs and quotas in a form that can be applied to a cluster'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "check" -d 'Find damage and wrong settings, and say what Kafka will do when it starts'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "compare" -d 'Put several nodes\' copies of the log side by side'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "replicas" -d 'Compare each partition\'s folders on the brokers\' disks with each other, and with the metadata'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "bundle" -d 'Pack a node into one small archive, without its messages'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "produce" -d 'Append records from JSON lines to stopped nodes'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "snapshot" -d 'Write the state at a point as a checkpoint that Kafka loads'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "recover" -d 'Repair a log or snapshot, bring back a lost quorum or a deleted topic, or undo an edit'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "fetch" -d 'Copy the committed log from a running leader into a directory that every other command reads'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "metadata-quorum" -d 'Describe or change a running quorum; stands in for kafka-metadata-quorum.sh'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "dump-log" -d 'Print log files as kafka-dump-log.sh does, secrets included'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "storage" -d 'Format a node\'s directories; stands in for kafka-storage.sh'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "completions" -d 'Print a completion script for your shell'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "man" -d 'Print a manual page, or write them all into a folder'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "link" -d 'Create links named after Kafka\'s tools, so that existing scripts run kraftlog'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l at -d 'Describe the cluster as it was at this point; the files are still described as they are now' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
prometheus\t'Gauges in Prometheus\'s text format'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l from -d 'Start at this point, and include it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l to -d 'Stop after this point. A date includes that whole day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l type -d 'Only records of this type, such as PartitionChange or PARTITION_CHANGE_RECORD; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l limit -d 'Stop after this many records' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l tail -d 'List only the last so many records' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l hex -d 'Print the bytes of the record at this offset, with the name of each field' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l all -d 'Also show the empty NoOp records in the table. The other formats always have them'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -s f -l follow -d 'Keep printing as the log grows, and warn when the leader falls silent'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l batches -d 'List the headers of the batches that hold the records'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l verify-encoding -d 'Do not list the records. Check that each one gives the same bytes when it is decoded and encoded again'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l principal -d 'Only the ACLs that apply to this principal, including those for User:*; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l at -d 'The point whose state to use' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l effective -d 'With configs: list every value that is in force, including defaults, and say where each comes from'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l offline -d 'Offline: they have no leader'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l under-replicated -d 'Offline, or a replica is out of sync. A replica that a reassignment is still adding does not count'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l under-min-isr -d 'Offline, or fewer replicas are in sync than min.insync.replicas, as far as the log shows that setting'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l reassigning -d 'A reassignment is adding or removing replicas'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l from -d 'Start at this point, and include it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l to -d 'Stop after this point. A date includes that whole day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l principal -d 'Only the ACLs that apply to this principal, including those for User:*; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -s f -l follow -d 'Keep printing as the log grows, and warn when the leader falls silent'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l from -d 'Start at this point, and include it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l to -d 'Stop after this point. A date includes that whole day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l top -d 'How many topics, brokers and partitions to list' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l at -d 'The point to start at' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -s c -l command -d 'Run this command and exit; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l keep-going -d 'In a script, go on after a command fails'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l echo -d 'In a script, print the prompt and each command before its output, as a transcript'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-shell" -s s -l snapshot -d 'The checkpoint or segment to read, or any other SOURCE' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-shell" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l from -d 'The point of the first state [default: start, or with --against, end]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l to -d 'The point of the second state; a date includes that day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l against -d 'Take the second state from this source' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l against-node -d 'Which of several nodes in --against to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l kind -d 'Only these kinds of thing; repeatable' -r -f -a "brokers\t''
controllers\t''
quorum\t''
topics\t''
partitions\t''
configs\t''
acls\t''
quotas\t''
users\t''
tokens\t''
features\t''
producer-ids\t''
migration\t''"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l as -d 'Write what takes the first state to the second, in this form' -r -f -a "commands\t'A shell script that calls Kafka\'s tools, for a cluster that runs'
rows\t'Input for `kraftlog produce`, for a cluster that is stopped'
reassignment\t'The JSON file of kafka-reassign-partitions.sh'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l summary -d 'Only count the differences'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l exit-code -d 'Exit 1 if anything differs, as git does'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l node -d 'Which node\'s copy of the log to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l incident -d 'Show one incident in full, with its evidence and events' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l severity -d 'Only incidents that are at least this serious' -r -f -a "info\t'Planned work and routine changes'
warning\t'Redundancy was lost, a topic was deleted, or something stopped unannounced'
critical\t'Partitions were offline, or writes may be lost'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l from -d 'Start at this point, and include it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l to -d 'Stop after this point. A date includes that whole day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l all -d 'Leave nothing out of the table, however long it gets'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -s f -l follow -d 'Keep printing as incidents begin, change and end, and warn when the leader falls silent'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand timeline" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l node -d 'Which node\'s copy of the log to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l at -d 'The point whose state to explain' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand why" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l node -d 'Which node\'s copy of the log to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l into -d 'The file to write, which must not exist. If its name ends in .md you get Markdown, and otherwise HTML' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l from -d 'Start at this point, and include it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l to -d 'Stop after this point. A date includes that whole day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand report" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l down -d 'The brokers or controllers that go down, in this order' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l rack -d 'Every broker of this rack goes down; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l at -d 'The point whose state to use' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand what-if" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l host -d 'The client\'s IP address [default: one that no ACL names]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l at -d 'The point whose state to use' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand can" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l as -d 'What to write' -r -f -a "commands\t'A shell script that calls Kafka\'s tools, for a cluster that runs'
rows\t'Input for `kraftlog produce`, for a cluster that is stopped'
reassignment\t'The JSON file of kafka-reassign-partitions.sh'
strimzi\t'KafkaTopic and KafkaUser resources'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l kind -d 'Only these kinds of thing; repeatable. Without partitions, Kafka chooses the brokers of each topic' -r -f -a "brokers\t''
controllers\t''
quorum\t''
topics\t''
partitions\t''
configs\t''
acls\t''
quotas\t''
users\t''
tokens\t''
features\t''
producer-ids\t''
migration\t''"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l strimzi-cluster -d 'With --as strimzi: the name of the Kafka resource [default: my-cluster]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l at -d 'The point whose state to use' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l upgrade-to -d 'Also look for what blocks a move to this Kafka release, such as 4.0' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l explain -d 'Do not check anything. Explain the finding with this code, or every code if none is given' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -s o -l output -d 'The format of the output. jsonl and csv hold only the findings' -r -f -a "table\t'For people'
json\t'One JSON document'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
prometheus\t'Gauges in Prometheus\'s text format'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l strict -d 'Exit 1 on warnings too'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l strict -d 'Exit 1 on warnings too, such as records at the end of a copy that were never committed'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l node -d 'Whose copy of the metadata to use [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l at -d 'The point in the metadata log whose state to use [default: end]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l if-elected -d 'Compare as if this broker had been elected to lead every partition that it has' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l salvage -d 'Save the messages that Kafka would delete from the listed replicas. They are written as segments into this directory' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l topic -d 'Only this topic, given by its name, its id or a pattern. A name also covers earlier topics of that name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
markdown\t'The table in Markdown, for a ticket'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l no-metadata -d 'Use no metadata, and compare each replica with the best one'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l trouble -d 'Only the partitions in trouble: their replicas differ, are damaged, were set aside by Kafka, or do not fit the metadata'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l verify -d 'Read every batch, to find damage in the middle of long logs. This takes as long as reading the whole disks'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand replicas" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l into -d 'The archive to write, which must not exist; - is standard output' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l key -d 'The file that lists the real names, which stays with you. If it exists, the stand-ins are the same as last time [default: shared.key beside shared.tar.gz]' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l no-group-offsets -d 'Do not read __consumer_offsets. The bundle then lacks the consumer groups\' offsets, which `recover topic` needs'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l anonymize -d 'Replace the names of topics, hosts, racks, users, groups and paths by stand-ins, and remove all secrets'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -l verify -d 'Read every batch, to find damage in the middle of long logs. This takes as long as reading the whole disks'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand bundle" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -s i -l input -d 'The file with the rows, one JSON object on each line [default: standard input]' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l template -d 'Print an example row of a type, or of `all`, and exit' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l timestamp -d 'The time of every batch, in RFC 3339 or epoch milliseconds [default: the row\'s, or now]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l seed -d 'Derive new ids and salts from this number, so that a run can be repeated' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l batch-records -d 'Put this many rows in a batch, unless the rows say which batch they are in [default: all, in a transaction if they do not fit one batch]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l segment-bytes -d 'Start a new segment at this size [default: 1 GiB]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l with-control -d 'Also write Raft\'s control records, and raise the epoch wherever the rows do'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l unchecked -d 'Write even records that would stop Kafka, and values that say [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l risk-fork -d 'Write although some voters were not given. This edit, or records that those voters commit, can then be lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand produce" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l at -d 'The point whose state is written [default: end]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l into -d 'The folder for the file, outside every log directory' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand snapshot" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "log" -d 'Repair a damaged log with the least loss, or remove a record that stops Kafka'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "snapshot" -d 'Rebuild a bad or missing snapshot from the log'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "quorum" -d 'Build a new log out of whatever survives, so that one controller can lead alone'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "install" -d 'Put the log that `recover quorum` made into the leader\'s metadata directory'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "set-aside" -d 'Move a node\'s own copy of the log aside, so that it fetches the whole log from the leader'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "topic" -d 'Undo a topic\'s deletion, with its id, settings, messages and the groups\' offsets'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "folders" -d 'Put back the -stray and -delete folders of a stopped broker'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "endpoints" -d 'Change the hosts and ports that a dynamic quorum has stored for its voters'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "undo" -d 'Restore the files from before an edit, unless Kafka has written since'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "finish" -d 'Complete an edit that was interrupted after it had changed only some of its nodes'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and not __fish_seen_subcommand_from log snapshot quorum install set-aside topic folders endpoints undo finish help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l from-copy -d 'Another copy of the log to take records and snapshots from. A broker\'s copy works too; repeatable' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l cut-at -d 'Remove the batch that holds this point, and all after it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l drop -d 'Remove only the record at this offset, and keep all after it; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l disks -d 'The brokers\' server.properties files, log directories or bundles. Their partitions show what the lost records said' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l bare -d 'Append nothing in place of lost records. This is only for building test logs, since a real cluster can lose messages'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l risk-fork -d 'Append although some voters were not given. This edit, or records that those voters commit, can then be lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l accept-loss -d 'Go ahead even if records that may have been committed are lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -l at -d 'Also add a snapshot of this point, which must be committed' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -l show-secrets -d 'Print passwords, SCRAM keys and bytes that cannot be decoded, instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from snapshot" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -s c -l config -d 'The server.properties of the controller that is to lead' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -l into -d 'The new directory, which must not exist' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -l release-version -d 'The Kafka release in use, such as 3.9; needed only if no copy of the log is left' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -l add-scram -d 'A SCRAM user to add, such as \'SCRAM-SHA-256=[name=admin,password=secret]\'; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -l accept-loss -d 'Go ahead even if records that may have been committed are lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from quorum" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from install" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from install" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from install" -l accept-loss -d 'Go ahead even if records that may have been committed are lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from install" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from install" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from set-aside" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from set-aside" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from set-aside" -l accept-loss -d 'Go ahead even if records that may have been committed are lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from set-aside" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from set-aside" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -l topic-id -d 'Which topic of that name is meant [default: the one deleted last]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -l offsets-file -d 'Where to write the groups\' offsets, for kafka-consumer-groups --from-file [default: NAME-offsets.csv, beside the backups]' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -l risk-fork -d 'Write although some voters were not given. This edit, or records that those voters commit, can then be lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from topic" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from folders" -l metadata -d 'The metadata that the broker will start on: a controller\'s directory, archive or bundle' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from folders" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from folders" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from folders" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from folders" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from endpoints" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from endpoints" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from endpoints" -l voter -d 'A voter\'s new address, as ID@HOST:PORT or ID@LISTENER://HOST:PORT; repeatable [default: from the server.properties files in SOURCE]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from endpoints" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from endpoints" -l risk-fork -d 'Write although some voters were not given. This edit, or records that those voters commit, can then be lost'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from endpoints" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from undo" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from undo" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from undo" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from finish" -l backup-dir -d 'Where backups are kept, outside every log directory [default: kraftlog-backups, beside the node\'s directory]' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from finish" -s o -l output -d 'The format of the plan' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from finish" -l apply -d 'Make the change. Without this flag, the command only prints its plan'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from finish" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "log" -d 'Repair a damaged log with the least loss, or remove a record that stops Kafka'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "snapshot" -d 'Rebuild a bad or missing snapshot from the log'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "quorum" -d 'Build a new log out of whatever survives, so that one controller can lead alone'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "install" -d 'Put the log that `recover quorum` made into the leader\'s metadata directory'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "set-aside" -d 'Move a node\'s own copy of the log aside, so that it fetches the whole log from the leader'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "topic" -d 'Undo a topic\'s deletion, with its id, settings, messages and the groups\' offsets'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "folders" -d 'Put back the -stray and -delete folders of a stopped broker'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "endpoints" -d 'Change the hosts and ports that a dynamic quorum has stored for its voters'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "undo" -d 'Restore the files from before an edit, unless Kafka has written since'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "finish" -d 'Complete an edit that was interrupted after it had changed only some of its nodes'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand recover; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -l bootstrap-controller -d 'Controllers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -l into -d 'A new or empty directory, or an earlier copy' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -l cluster-id -d 'Refuse a cluster with any other id. The first fetch needs this flag before Kafka 3.7, or if the user lacks the Alter permission' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -s o -l output -d 'The format of the closing summary' -r -f -a "table\t'For people'
json\t'One JSON document, which is an array for a list'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -s f -l follow -d 'Keep copying, through elections and outages, until interrupted; it warns when the leader falls silent'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand fetch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -l bootstrap-server -d 'Brokers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -l bootstrap-controller -d 'Controllers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -f -a "describe" -d 'Show the leader, the high watermark and how far each replica lags'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -f -a "add-controller" -d 'Make a running controller a voter; --command-config is its own server.properties'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -f -a "remove-controller" -d 'Take a controller out of the voters'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and not __fish_seen_subcommand_from describe add-controller remove-controller help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -s o -l output -d 'The format of the output; table is Kafka\'s layout' -r -f -a "table\t'For people'
json\t'One JSON document'
jsonl\t'One JSON object on each line'
csv\t'A header line, and then one line for each row'
prometheus\t'Gauges in Prometheus\'s text format'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l max-lag -d 'Exit 1 if a voter is more than this many records behind the leader' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l max-lag-time -d 'Exit 1 if a voter was last caught up longer ago than this, such as 10s' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l bootstrap-server -d 'Brokers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l bootstrap-controller -d 'Controllers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l status -d 'A summary of the quorum'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l replication -d 'One row for each voter and observer'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -l human-readable -d 'With --replication, show how long ago each time was'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from describe" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from add-controller" -l bootstrap-server -d 'Brokers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from add-controller" -l bootstrap-controller -d 'Controllers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from add-controller" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from add-controller" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from add-controller" -l dry-run -d 'Print what would be done, and do nothing'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from add-controller" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -s i -l controller-id -d 'The controller\'s node id' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -s d -l controller-directory-id -d 'Its directory id, as `describe` shows it' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -l bootstrap-server -d 'Brokers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -l bootstrap-controller -d 'Controllers to ask, separated by commas' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -l command-config -d 'A Kafka client properties file, for TLS and SASL' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -l timeout -d 'How long to look for a leader, such as 5s [default: the file\'s default.api.timeout.ms, or 30s]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -l dry-run -d 'Print what would be done, and do nothing'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -l unregister -d 'Then drop its registration from the metadata too (Kafka 4.4 and later)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from remove-controller" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from help" -f -a "describe" -d 'Show the leader, the high watermark and how far each replica lags'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from help" -f -a "add-controller" -d 'Make a running controller a voter; --command-config is its own server.properties'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from help" -f -a "remove-controller" -d 'Take a controller out of the voters'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-quorum; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l files -d 'The .log, .checkpoint, .index, .timeindex, .txnindex and .snapshot files to print, with commas between' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l max-bytes -d 'Read only this much of each .log and .checkpoint' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l max-message-size -d 'The largest batch that an index entry may point to' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l key-decoder-class -d 'Like --print-data-log; only Kafka\'s StringDecoder is available' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l value-decoder-class -d 'Like --print-data-log; only Kafka\'s StringDecoder is available' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l deep-iteration -d 'Print a line for each record, not only for each batch'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l print-data-log -d 'Print each record with its key and value, as UTF-8'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l cluster-metadata-decoder -d 'Decode the records of __cluster_metadata'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l offsets-decoder -d 'Decode the records of __consumer_offsets'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l transaction-log-decoder -d 'Decode the records of __transaction_state'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l remote-log-metadata-decoder -d 'Decode the records of __remote_log_metadata'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l share-group-state-decoder -d 'Decode the records of __share_group_state'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l skip-record-metadata -d 'Print only the key and value on a record\'s line'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l verify-index-only -d 'Check each index against its segment, without printing its entries'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l index-sanity-check -d 'Make only the check by which a starting broker decides to rebuild an index'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l version -d 'Print the Kafka release whose output this follows'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -f -a "info" -d 'Say whether a node\'s log directories are formatted, and for which cluster'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -f -a "format" -d 'Format a node\'s log directories; formatted ones are never overwritten'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -f -a "version-mapping" -d 'Show the feature levels that go with a metadata.version'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -f -a "feature-dependencies" -d 'Show what a feature\'s level depends on'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -f -a "random-uuid" -d 'Print a random id for a cluster or a directory'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and not __fish_seen_subcommand_from info format version-mapping feature-dependencies random-uuid help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from info" -s c -l config -d 'The node\'s server.properties' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from info" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s c -l config -d 'The node\'s server.properties' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s t -l cluster-id -d 'The cluster\'s id: any string, the same on every node' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s S -l add-scram -d 'A user who can log in from the start, as \'SCRAM-SHA-256=[name=alice,password=secret]\'; can be repeated' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s r -l release-version -d 'The oldest release that will run the cluster, such as 3.9, or a level such as 3.7-IV2 [default: that of the Kafka installation whose bin holds this program, or else the newest]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s f -l feature -d 'A feature\'s level, in place of the release\'s default; can be repeated' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s I -l initial-controllers -d 'Start a dynamic quorum with these voters; give every one of them the same list' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s g -l ignore-formatted -d 'Skip directories that are already formatted, in place of refusing'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s s -l standalone -d 'Start a dynamic quorum with this controller as its only voter'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s N -l no-initial-controllers -d 'Prepare a node that joins a dynamic quorum'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from version-mapping" -s r -l release-version -d 'A release such as 3.9, or a level such as 3.7-IV2 [default: as for format]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from version-mapping" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from feature-dependencies" -s f -l feature -d 'The level to look up; can be repeated' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from feature-dependencies" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from random-uuid" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from help" -f -a "info" -d 'Say whether a node\'s log directories are formatted, and for which cluster'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from help" -f -a "format" -d 'Format a node\'s log directories; formatted ones are never overwritten'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from help" -f -a "version-mapping" -d 'Show the feature levels that go with a metadata.version'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from help" -f -a "feature-dependencies" -d 'Show what a feature\'s level depends on'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from help" -f -a "random-uuid" -d 'Print a random id for a cluster or a directory'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand completions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand man" -l into -d 'Write every page into this folder; files that are there already stay as they are' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand man" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand link" -l into -d 'The folder for the links; files that are there already stay as they are' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand link" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "status" -d 'Sum up a node on one screen: its files, its versions, the quorum, and any trouble'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "dump" -d 'List the records, in order'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "show" -d 'Show the state at a point: brokers, partitions, configs and the rest'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "history" -d 'List every change to brokers, topics or another kind of thing, with the old and new values'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "stats" -d 'Show what fills the log: records and bytes by type, topic, broker and time'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "shell" -d 'Browse the state as a tree of files, at any point in time'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "metadata-shell" -d 'Browse one checkpoint or segment; stands in for kafka-metadata-shell.sh'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "diff" -d 'Show what was added, removed and changed between two points, or two sources'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "timeline" -d 'Say what was unavailable, why, and what was lost, then list the incidents'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "why" -d 'Explain how a partition came to be as it is'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "report" -d 'Write the post-mortem, as text for a ticket or as one HTML page'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "what-if" -d 'Say what would happen if brokers or a rack went down'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "can" -d 'Say whether a principal may do something, and which ACLs decide it'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "export" -d 'Write topics, configs, ACLs and quotas in a form that can be applied to a cluster'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "check" -d 'Find damage and wrong settings, and say what Kafka will do when it starts'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "compare" -d 'Put several nodes\' copies of the log side by side'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "replicas" -d 'Compare each partition\'s folders on the brokers\' disks with each other, and with the metadata'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "bundle" -d 'Pack a node into one small archive, without its messages'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "produce" -d 'Append records from JSON lines to stopped nodes'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "snapshot" -d 'Write the state at a point as a checkpoint that Kafka loads'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "recover" -d 'Repair a log or snapshot, bring back a lost quorum or a deleted topic, or undo an edit'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "fetch" -d 'Copy the committed log from a running leader into a directory that every other command reads'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "metadata-quorum" -d 'Describe or change a running quorum; stands in for kafka-metadata-quorum.sh'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "dump-log" -d 'Print log files as kafka-dump-log.sh does, secrets included'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "storage" -d 'Format a node\'s directories; stands in for kafka-storage.sh'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "completions" -d 'Print a completion script for your shell'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "man" -d 'Print a manual page, or write them all into a folder'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "link" -d 'Create links named after Kafka\'s tools, so that existing scripts run kraftlog'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell diff timeline why report what-if can export check compare replicas bundle produce snapshot recover fetch metadata-quorum dump-log storage completions man link help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "log" -d 'Repair a damaged log with the least loss, or remove a record that stops Kafka'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "snapshot" -d 'Rebuild a bad or missing snapshot from the log'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "quorum" -d 'Build a new log out of whatever survives, so that one controller can lead alone'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "install" -d 'Put the log that `recover quorum` made into the leader\'s metadata directory'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "set-aside" -d 'Move a node\'s own copy of the log aside, so that it fetches the whole log from the leader'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "topic" -d 'Undo a topic\'s deletion, with its id, settings, messages and the groups\' offsets'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "folders" -d 'Put back the -stray and -delete folders of a stopped broker'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "endpoints" -d 'Change the hosts and ports that a dynamic quorum has stored for its voters'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "undo" -d 'Restore the files from before an edit, unless Kafka has written since'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from recover" -f -a "finish" -d 'Complete an edit that was interrupted after it had changed only some of its nodes'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from metadata-quorum" -f -a "describe" -d 'Show the leader, the high watermark and how far each replica lags'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from metadata-quorum" -f -a "add-controller" -d 'Make a running controller a voter; --command-config is its own server.properties'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from metadata-quorum" -f -a "remove-controller" -d 'Take a controller out of the voters'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "info" -d 'Say whether a node\'s log directories are formatted, and for which cluster'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "format" -d 'Format a node\'s log directories; formatted ones are never overwritten'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "version-mapping" -d 'Show the feature levels that go with a metadata.version'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "feature-dependencies" -d 'Show what a feature\'s level depends on'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "random-uuid" -d 'Print a random id for a cluster or a directory'

function __fish_kraftlog_names
    set -l program (commandline -opc)[1]
    $program __complete (commandline -pc | string collect) (commandline -p | string collect) 2>/dev/null
end
complete -c kraftlog -f -n '__fish_kraftlog_names >/dev/null' -a '(__fish_kraftlog_names)'
complete -c kraftlog -F -n 'string match -q -- "*/*" (commandline -ct)'

function __fish_kraftlog_is_value_of
    string match -qr -- "--$argv[1]"'[ =][^ ]*$' (commandline -pc)
end
for flag in topic partition type explain
    complete -c kraftlog -l $flag -x -n "__fish_kraftlog_is_value_of $flag" -a '(__fish_kraftlog_names)'
end
