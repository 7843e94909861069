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
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "status" -d 'Sum up a node on one screen: identity, files, range, versions, quorum, counts and trouble'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "dump" -d 'List the records, in order'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "show" -d 'Show the state at a point: brokers, partitions, configs and the rest'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "history" -d 'List every change of one kind of thing, with before and after'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "stats" -d 'Show what fills the log: records and bytes by type, topic, broker and time'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "shell" -d 'Browse the state as a tree of files, at any point in time'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "metadata-shell" -d 'Browse one checkpoint or segment; stands in for kafka-metadata-shell.sh'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "check" -d 'Find damage and misconfiguration, and say what Kafka will do at start'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "compare" -d 'Put several nodes\' copies of the log side by side'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "dump-log" -d 'Print log files as kafka-dump-log.sh does, secrets included'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "storage" -d 'Format a node\'s directories; stands in for kafka-storage.sh'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "completions" -d 'Print a completion script for your shell'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "man" -d 'Print a manual page, or write them all into a folder'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "link" -d 'Create links named after Kafka\'s tools, so that existing scripts run kraftlog'
complete -c kraftlog -n "__fish_kraftlog_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'JSON, one object a line'
csv\t'With a header line'
prometheus\t'Gauges in Prometheus\'s text format'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l from -d 'Start at this point, inclusive' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l to -d 'Stop at this point, inclusive; a date includes that day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l topic -d 'Only this topic, and every topic that ever had its name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l type -d 'Only records of this type, such as PartitionChange or PARTITION_CHANGE_RECORD; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l limit -d 'Stop after this many' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l tail -d 'Start this many before the end' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l hex -d 'Print the bytes of the record at this offset, annotated by field' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One document; an array for lists'
jsonl\t'One object a line'
csv\t'One header line, then one line a row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l all -d 'Also show NoOp records in a table; the other formats always have them'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -s f -l follow -d 'Keep printing as a running node appends'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l batches -d 'List the headers of the batches that hold the records'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l verify-encoding -d 'List nothing, but check that each record encodes back to its own bytes'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l at -d 'The point whose state to show' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l topic -d 'Only this topic, and every topic that ever had its name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One document; an array for lists'
jsonl\t'One object a line'
csv\t'One header line, then one line a row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l offline -d 'Without a leader'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l under-replicated -d 'Offline, or with a replica out of sync that no reassignment is still adding'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l under-min-isr -d 'Offline, or with fewer in sync than the min.insync.replicas that the log shows'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -l reassigning -d 'Having replicas added or removed'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l from -d 'Start at this point, inclusive' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l to -d 'Stop at this point, inclusive; a date includes that day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l topic -d 'Only this topic, and every topic that ever had its name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One document; an array for lists'
jsonl\t'One object a line'
csv\t'One header line, then one line a row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand history" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l from -d 'Start at this point, inclusive' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l to -d 'Stop at this point, inclusive; a date includes that day' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l broker -d 'Only what concerns this broker; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l topic -d 'Only this topic, and every topic that ever had its name; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l partition -d 'Only this partition; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l top -d 'How many topics, brokers and partitions to list' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One document; an array for lists'
jsonl\t'One object a line'
csv\t'One header line, then one line a row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand stats" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l node -d 'Which of several nodes to read [default: the most advanced copy]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l at -d 'The point to start at' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -s c -l command -d 'Run this command and exit; repeatable' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l include-deleted -d 'Also read the files named *.deleted and *.part, for a longer history'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l keep-going -d 'In a script, go on after a command fails'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l echo -d 'In a script, print each line after the prompt, which makes a transcript'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand shell" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-shell" -s s -l snapshot -d 'The checkpoint or segment to read, or any other SOURCE' -r -F
complete -c kraftlog -n "__fish_kraftlog_using_subcommand metadata-shell" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l upgrade-to -d 'Also look for what blocks a move to this Kafka release, such as 4.0' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l explain -d 'Describe a finding\'s code, or all of them, and check nothing' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -s o -l output -d 'The format of the output; jsonl and csv hold the findings alone' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'JSON, one object a line'
csv\t'With a header line'
prometheus\t'Gauges in Prometheus\'s text format'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l strict -d 'Exit 1 on warnings too'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -s o -l output -d 'The format of the output' -r -f -a "table\t'For people'
json\t'One document; an array for lists'
jsonl\t'One object a line'
csv\t'One header line, then one line a row'"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l tz -d 'The zone in which times are read and shown: Europe/Berlin, +02:00 or local [default: UTC]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l strict -d 'Exit 1 on warnings too, such as an uncommitted tail'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -l show-secrets -d 'Print passwords, SCRAM keys and raw bytes instead of [redacted]'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand compare" -s h -l help -d 'Print help (see more with \'--help\')'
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
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l skip-record-metadata -d 'Print only the key and value on a record\'s line'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l verify-index-only -d 'Hold each index against its segment, without printing its entries'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l index-sanity-check -d 'Make only the check by which a starting broker decides to rebuild an index'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l remote-log-metadata-decoder
complete -c kraftlog -n "__fish_kraftlog_using_subcommand dump-log" -l share-group-state-decoder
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
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s r -l release-version -d 'The oldest release that will run the cluster, such as 3.9, or a level such as 3.7-IV2 [default: the newest]' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s f -l feature -d 'A feature\'s level, in place of the release\'s default; can be repeated' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s I -l initial-controllers -d 'Start a dynamic quorum with these voters; give every one of them the same list' -r
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s g -l ignore-formatted -d 'Skip directories that are already formatted, in place of refusing'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s s -l standalone -d 'Start a dynamic quorum with this controller as its only voter'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s N -l no-initial-controllers -d 'Prepare a node that joins a dynamic quorum'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from format" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand storage; and __fish_seen_subcommand_from version-mapping" -s r -l release-version -d 'A release such as 3.9, or a level such as 3.7-IV2 [default: the newest stable one]' -r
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
complete -c kraftlog -n "__fish_kraftlog_using_subcommand completions" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand man" -l into -d 'Write every page into this folder, which must not hold them yet' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand man" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand link" -l into -d 'The folder for the links; files that are there already stay as they are' -r -f -a "(__fish_complete_directories)"
complete -c kraftlog -n "__fish_kraftlog_using_subcommand link" -s h -l help -d 'Print help'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "status" -d 'Sum up a node on one screen: identity, files, range, versions, quorum, counts and trouble'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "dump" -d 'List the records, in order'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "show" -d 'Show the state at a point: brokers, partitions, configs and the rest'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "history" -d 'List every change of one kind of thing, with before and after'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "stats" -d 'Show what fills the log: records and bytes by type, topic, broker and time'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "shell" -d 'Browse the state as a tree of files, at any point in time'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "metadata-shell" -d 'Browse one checkpoint or segment; stands in for kafka-metadata-shell.sh'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "check" -d 'Find damage and misconfiguration, and say what Kafka will do at start'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "compare" -d 'Put several nodes\' copies of the log side by side'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "dump-log" -d 'Print log files as kafka-dump-log.sh does, secrets included'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "storage" -d 'Format a node\'s directories; stands in for kafka-storage.sh'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "completions" -d 'Print a completion script for your shell'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "man" -d 'Print a manual page, or write them all into a folder'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "link" -d 'Create links named after Kafka\'s tools, so that existing scripts run kraftlog'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and not __fish_seen_subcommand_from status dump show history stats shell metadata-shell check compare dump-log storage completions man link help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "info" -d 'Say whether a node\'s log directories are formatted, and for which cluster'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "format" -d 'Format a node\'s log directories; formatted ones are never overwritten'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "version-mapping" -d 'Show the feature levels that go with a metadata.version'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "feature-dependencies" -d 'Show what a feature\'s level depends on'
complete -c kraftlog -n "__fish_kraftlog_using_subcommand help; and __fish_seen_subcommand_from storage" -f -a "random-uuid" -d 'Print a random id for a cluster or a directory'
