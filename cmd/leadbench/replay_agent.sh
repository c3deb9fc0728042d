# The scripted agent of one replay. Its folder holds what it is to do and say, and
# it reports to the benchmark by adding lines to the file that $1 names.
here=$(dirname "$0") log=$1
cat >/dev/null
case $LEAD_ROLE in
author)
	bash -e "$here/author.sh" "$here" >&2 || exit
	echo applied >>"$log"
	echo '{"status": "done"}'
	;;
peer)
	[ -z "$LEAD_QUESTIONS" ] || echo asked >>"$log"
	sleep "$(cat "$here/seconds")"
	verdicts= rulings= IFS=,
	for id in $LEAD_CRITERIA; do
		verdicts="$verdicts,{\"criterion\": \"$id\", \"verdict\": \"PASS\", \"cites\": $(cat "$here/cites.json")}"
	done
	if [ -e "$here/quote.json" ]; then
		for id in $LEAD_QUESTIONS; do
			rulings="$rulings,{\"question\": \"$id\", \"allowed\": true, \"quote\": $(cat "$here/quote.json")}"
		done
	fi
	printf '{"verdicts": [%s], "rulings": [%s]}\n' "${verdicts#,}" "${rulings#,}"
	;;
*) echo '{"findings": [], "checks": []}' ;;
esac
