# shellcheck shell=bash
# Shared by the scripts beside this file, which set $here.
: "${here:?}"

die() {
  echo "interop: $*" >&2
  exit 2
}

# Prints the release meant by "newest", by a line such as 3.9, or by a full version.
release_of() {
  case $1 in
    newest) tail -n 1 "$here/versions" ;;
    [0-9]*.*.*) echo "$1" ;;
    *) grep -m 1 "^${1//./\\.}\.[0-9]*$" "$here/versions" || die "no Kafka release $1 in $here/versions; give a full version such as 3.9.2" ;;
  esac
}

# Prints the folder that holds a release's classpath and class-data archive.
cache_of() {
  echo "${XDG_CACHE_HOME:-$HOME/.cache}/kraftlog-interop/$1-$(cksum <"$here/pom.xml" | cut -d ' ' -f 1)"
}
