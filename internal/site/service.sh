# Runs one service: bash service.sh START READY STOP.
# All three lines run in this one sandbox, so that STOP can signal what START left.
start=$1 ready=$2 stop=$3
exec 3>&1 1>&2

bash -c "$start" </dev/null 3>&- &
starter=$!

is_ready() {
	if [ -n "$ready" ]; then
		bash -c "$ready" </dev/null 3>&- >"$LEAD_SERVICE_DIR/../ready.log" 2>&1
	else
		[ -z "$starter" ] || (: <>"/dev/tcp/localhost/$PORT") 2>/dev/null
	fi
}

# Bash would hold the trap back until a command in the foreground has ended.
interruptibly() {
	"$@" &
	wait $!
}

trap 'cat "$LEAD_SERVICE_DIR/../ready.log" 2>/dev/null; exit 1' TERM
until interruptibly is_ready; do
	if [ -n "$starter" ] && ! kill -0 "$starter" 2>/dev/null; then
		wait "$starter" || exit
		starter=
	fi
	sleep 0.05
done
echo ready >&3

# The lead closes standard input when the site is closed.
read -r _
if [ -n "$stop" ]; then
	interruptibly bash -c "$stop" </dev/null 3>&-
fi
