#!/usr/bin/env python3
"""Holds `kraftlog export --as strimzi` against Strimzi's own definitions of KafkaTopic and KafkaUser.

usage: tests/strimzi_schema.py KRAFTLOG CRD.yaml... [--source SOURCE]...

The definitions are in install/cluster-operator of a Strimzi release. It needs PyYAML and jsonschema.
"""

import argparse
import re
import subprocess
from pathlib import Path

import jsonschema
import yaml

RESOURCE_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")


def close(schema):
    """Kubernetes drops a field that the schema does not name, so here that is an error."""
    if "properties" in schema:
        schema["additionalProperties"] = False
        for member in schema["properties"].values():
            close(member)
    if "items" in schema:
        close(schema["items"])
    return schema


def schemas_in(files):
    schemas = {}
    for file in files:
        spec = yaml.safe_load(file.read_text())["spec"]
        for version in spec["versions"]:
            key = (f"{spec['group']}/{version['name']}", spec["names"]["kind"])
            schemas[key] = close(version["schema"]["openAPIV3Schema"])
    return schemas


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kraftlog")
    parser.add_argument("definitions", nargs="+", type=Path)
    parser.add_argument("--source", action="append", help="the fixtures, unless this is given")
    arguments = parser.parse_args()
    schemas = schemas_in(arguments.definitions)
    fixtures = Path(__file__).parent.parent.glob("fixtures/*/node-1")

    counts = dict.fromkeys(["KafkaTopic", "KafkaUser"], 0)
    for source in arguments.source or sorted(fixtures):
        command = [arguments.kraftlog, "export", source, "--as", "strimzi", "--show-secrets"]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        for resource in yaml.safe_load_all(output):
            jsonschema.validate(resource, schemas[resource["apiVersion"], resource["kind"]])
            if not RESOURCE_NAME.fullmatch(resource["metadata"]["name"]):
                raise SystemExit(f"Kubernetes does not allow the name {resource['metadata']['name']}")
            counts[resource["kind"]] += 1
    print(counts)
    if 0 in counts.values():
        raise SystemExit("the sources do not give both kinds of resource")


if __name__ == "__main__":
    main()
