#!/usr/bin/env bash
# Installs those Debian packages of a list, one a line, that are missing.
#
#   jobs/install.sh jobs/packages.txt
set -euo pipefail

list=${1:?usage: jobs/install.sh LIST}
if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get: provide what $list names, as modules for example." >&2
  exit 0
fi

wanted=$(sed '/^#/d; /^$/d' "$list" | sort)
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort)
mapfile -t missing < <(comm -23 <(echo "$wanted") <(echo "$installed"))
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. Ask an administrator to install them." >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
