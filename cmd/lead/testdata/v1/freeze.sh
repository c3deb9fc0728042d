#!/usr/bin/env bash
# Records what the build of commit 995a113 stores. The results are checked in and never
# edited; this script says how they came about.
#
#   freeze.sh LEAD sqlite
#   LEAD_STORE=postgres://... freeze.sh LEAD postgres
set -euo pipefail
lead=$1 here=$(cd "$(dirname "$0")" && pwd)
out=$here/$2 work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
export HOME=$work/home GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com
mkdir -p "$HOME" "$work/shop" "$out"
cd "$work/shop"

exits() {
	local status=0
	"$lead" "${@:2}" || status=$?
	[ "$status" = "$1" ]
}

# masked TEXT: a sed command that overwrites TEXT where SQLite dumps it in hex, at the same length.
masked() { echo "s|$(printf %s "$1" | od -An -v -tx1 | tr -d ' \n')|$(printf '78%.0s' $(seq ${#1}))|g"; }

awk '/^-- .* --$/ { file = $2; system("mkdir -p $(dirname " file ")"); next } file { print >file }' "$here/project.txtar"
git init -q -b main
git add -A
git commit -qm 'Start the project'

exits 3 run SPEC-DONE-001
exits 0 resolve SPEC-DONE-001 signoff --criterion AC-007 --note 'I like it'
exits 0 revise SPEC-DONE-001 'Add a third file' || exits 0 resolve SPEC-DONE-001 signoff --criterion AC-007 --note 'I still like it'

exits 3 run SPEC-DEBT-001 --attempts 1
exits 0 resolve SPEC-DEBT-001 accept --criterion AC-001 --note 'No translator yet (it was agreed)'
exits 0 resolve SPEC-DEBT-001 accept --criterion gate-1 --note 'The scratch file goes later'
exits 3 run SPEC-DEBT-001 --attempts 1
exits 0 resolve SPEC-DEBT-001 accept --criterion AC-002 --note 'It misquoted'
exits 3 run SPEC-DEBT-001 --attempts 1
exits 0 resolve SPEC-DEBT-001 accept --criterion AC-003 --note 'Nor for this one'
exits 3 run SPEC-DEBT-001 --attempts 1

# The edited criterion is pinned, but not judged again.
exits 0 run SPEC-EDIT-001
sed -i 's/grep right \(.*M2\)/grep -x right \1/' .moai/specs/SPEC-EDIT-001/acceptance.md
exits 0 run SPEC-EDIT-001 --skip M2

exits 0 run SPEC-RISK-001
exits 3 sync SPEC-RISK-001

exits 0 run docs/plans/notes.md

exits 0 card add 'A finished card'
exits 0 card add 'A card that waits for approval'
exits 0 card add 'A card in the backlog'
exits 0 card pick t1 --approve
exits 0 card pick t2
exits 3 kanban --spawn --until-idle

git fast-export --all >"$out/repository.fast-export"
readlink .git/lead/clone >"$out/clone"
git for-each-ref --format='%(objectname) %(refname)' >"$out/refs.txt"
git ls-files --modified --others | while read -r file; do
	echo "-- $file --"
	cat "$file"
done >"$out/checkout.txtar"
if [ "$2" = sqlite ]; then
	sqlite3 "$(find .git -name lead.db)" .dump
else
	pg_dump --inserts --no-owner --no-privileges "$LEAD_STORE" | grep -v -e '^\\' -e '^--' -e '^$'
fi | sed "s|$(hostname)|laptop|g; s|$work|/home/user|g; $(masked "$(hostname)"); $(masked "$work")" >"$out/database.sql"
