//! Every command reads a configuration alike.

use std::fs;

use super::Host;

const PROVIDERS: &str = "config.providers=env,file,dir,vault\n\
    config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n\
    config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n\
    config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider\n\
    config.providers.vault.class=com.example.VaultProvider";

fn with_providers(lines: &str) -> Host {
    let host = Host::unformatted();
    fs::write(host.path("values"), "disk=data\nid=1\nother=2").unwrap();
    fs::write(host.path("disk"), "data\n").unwrap();
    host.configure(&format!("{PROVIDERS}\n{lines}"));
    host
}

#[test]
fn what_format_fills_in_every_reader_fills_in() {
    for directory in ["${env:KDIR}", "${file:values:disk}", "${dir:.:disk}", "./${env:KDIR}/"] {
        let host = with_providers(&format!("log.dirs={directory}\nnode.id=${{file:values:id}}"));
        host.run("storage format -c s.properties -t test").exits(0);
        host.run("storage info -c s.properties").exits(0);
        host.store("TOPIC:a", "retention.ms", "7");
        host.run("status s.properties").exits(0);
        for source in ["s.properties", "."] {
            host.run(&format!("show configs {source}")).exits(0).prints("retention.ms");
            let report = host.run(&format!("check {source} -o json")).exits(0);
            assert_eq!(report.json()["nodes"][0]["configChecked"], true, "{directory}");
            assert!(!report.stdout.contains("indirect-settings"), "{directory}");
        }
    }
}

#[test]
fn a_value_from_a_provider_is_checked_like_any_other() {
    let host = with_providers("");
    host.run("storage format -c s.properties -t test").exits(0);
    host.configure(&format!("{PROVIDERS}\nbroker.id=${{file:values:other}}"));
    host.run("check s.properties").exits(1).prints("node.id is 1, but broker.id is 2");
}

#[test]
fn a_value_that_cannot_be_filled_in_is_unknown_and_not_wrong() {
    for blank in ["${env:KRAFTLOG_UNSET}", "${file:gone:key}", "${file:values:gone}", "${vault:a:b}", "${X}", "{{ x }}"]
    {
        let host = Host::formatted("4.3");
        for key in ["node.id", "process.roles", "listeners", "controller.quorum.voters", "num.io.threads"] {
            host.configure(&format!("{PROVIDERS}\n{key}={blank}"));
            host.run("check s.properties").exits(0).prints("indirect-settings").prints(key);
        }
        host.configure(&format!("{PROVIDERS}\nlog.dirs={blank}"));
        host.run("status s.properties").exits(2).says("cannot fill in log.dirs");
        host.run("check s.properties").exits(2).says("cannot fill in log.dirs");
        host.run("check s.properties data").exits(0).prints("indirect-settings");
        host.configure(&format!("{PROVIDERS}\nlog.dirs={blank}\nmetadata.log.dir=data"));
        host.run("check s.properties").exits(0).prints("indirect-settings");
    }
}

#[test]
fn format_needs_only_the_values_that_it_uses() {
    with_providers("ssl.key.password=${vault:a:b}").run("storage format -c s.properties -t test").exits(0);
    let host = with_providers("log.dirs=${vault:a:b}");
    host.run("storage format -c s.properties -t test").exits(1).says("only Kafka can run the provider class");
}

#[test]
fn a_file_in_an_archive_reads_nothing_from_this_machine() {
    let host = Host::formatted("4.3");
    fs::write(host.path("local"), "canary=canary-value").unwrap();
    host.configure(&format!("{PROVIDERS}\nprocess.roles=${{file:{}:canary}}", host.path("local").display()));
    let mut archive = tar::Builder::new(fs::File::create(host.path("node.tar")).unwrap());
    archive.append_dir_all("data", host.path("data")).unwrap();
    archive.append_path_with_name(host.path("s.properties"), "s.properties").unwrap();
    archive.finish().unwrap();
    host.run("check s.properties").exits(1).prints("canary-value");
    assert!(!host.run("check node.tar").exits(0).prints("archive").stdout.contains("canary-value"));
}

#[test]
fn readers_find_the_directory_that_format_made_of_a_misread_name() {
    let host = Host::unformatted();
    host.configure("log.dirs=n\u{153}ud");
    host.run("storage format -c s.properties -t test").exits(0).says("Kafka reads as Latin-1");
    assert!(host.path("n\u{c5}\u{93}ud/meta.properties").exists());
    host.run("check s.properties").exits(0).prints("misread-property");
}
