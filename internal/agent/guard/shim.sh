#!/bin/sh
# Stands first on an agent's PATH under the name of each agent program.
# The lead fills in the words in capitals between at signs.
name=${0##*/}

# The program that this name would mean without the guard.
real=
set -f
IFS=:
for dir in $PATH; do
	if [ -f "$dir/$name" ] && [ -x "$dir/$name" ] && ! [ "$dir/$name" -ef "$0" ]; then
		real=$dir/$name
		break
	fi
done
unset IFS

case $real in
@OWN@) exec "$real" "$@" ;; # the project built a program of this name
esac

case $name$LEAD_GUARD_PASSED in
@STARTS@) # the shell line that is the agent names it; its children may not
	[ -n "$real" ] || { echo "$name: command not found" >&2; exit 127; }
	LEAD_GUARD_PASSED=:yes exec "$real" "$@" ;;
esac

printf '%s %s' "$name" "$*" | tr '\n' ' ' | cut -c 1-200 >>@LOG@
echo "lead: refused to start $name: an agent may not start another agent, or lead. Do the work yourself." >&2
exit 1
