# What the checks share. Each works in a directory of its own, which is removed when it ends.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "$0")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
jar=${JAVA_HOME:+$JAVA_HOME/bin/}jar
repository=${MAVEN_REPOSITORY:-$HOME/.m2/repository}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "$(basename "$0"): $1" >&2
  exit 1
}

maven() {
  mvn --batch-mode --no-transfer-progress -Dmaven.repo.local="$repository" "$@" >"$work/maven.log" 2>&1 ||
    fail "mvn $* failed:"$'\n'"$(grep -m 40 ERROR "$work/maven.log")"
}

# Goes on with a copy of the local repository that has no Shardleaf, made of hard links where that is possible.
use_private_repository() {
  local copy=$work/repository
  mkdir "$copy"
  if [ -d "$repository" ]; then
    cp -al "$repository/." "$copy" 2>/dev/null || cp -Rf "$repository/." "$copy"
  fi
  rm -rf "$copy/dev/shardleaf"
  repository=$copy
}

# Prints the text of the first element with this name in a checkout's root POM.
property() {
  sed -n "s|^ *<$2>\(.*\)</$2>|\1|p" "$1/pom.xml" | sed -n 1p
}
