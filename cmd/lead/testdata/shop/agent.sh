# Plays every role for the board's tests. A card's work is the two files
# out/<SPEC>.M1 and out/<SPEC>.M2, each holding the word "right".
#
#   STALL=M2     never finish that milestone
#   LEAD_WORD=wrong   write this word instead
#   SHARED=file  also add a line to this file, which other cards change too
#   SCORE=0.1    the auditor's score for security
cat >/dev/null
case $LEAD_ROLE:$LEAD_MILESTONE in
planner:*)
	dir=.moai/specs/$LEAD_SPEC
	mkdir -p "$dir"
	printf -- '---\nid: %s\ntitle: Write two files\ntier: S\nstatus: draft\n---\n\nWrite two files.\n' "$LEAD_SPEC" >"$dir/spec.md"
	for n in 1 2; do
		printf '### M%s — File %s\nWrite it.\n\nFiles: `out/%s.M%s`\nCriteria: AC-00%s\n\n' $n $n "$LEAD_SPEC" $n $n >&3
		printf '### AC-00%s — File %s holds the word\n```bash\ngrep -x "${LEAD_WORD:-right}" out/%s.M%s\n```\n\n' $n $n "$LEAD_SPEC" $n >&4
	done 3>"$dir/plan.md" 4>"$dir/acceptance.md"
	;;
author:sync)
	echo "- $LEAD_SPEC" >>CHANGELOG.md
	;;
author:merge-*)
	grep -v '^[<=>]\{7\}' "$SHARED" >mended && mv mended "$SHARED"
	;;
author:"${STALL:-none}")
	exec sleep 600
	;;
author:*)
	mkdir -p out
	echo "${LEAD_WORD:-right}" >"out/$LEAD_SPEC.$LEAD_MILESTONE"
	[ -z "$SHARED" ] || echo "$LEAD_SPEC $LEAD_MILESTONE" >>"$SHARED"
	;;
binder:*)
	printf '{"checks": [{"criterion": "%s", "script": "grep -x right out/%s.M1"}]}\n' "${LEAD_CRITERIA%%,*}" "$LEAD_SPEC"
	;;
peer:*)
	verdicts=$(echo "$LEAD_CRITERIA" | sed 's/[^,][^,]*/{"criterion": "&", "verdict": "PASS", "cites": ["CHANGELOG.md:1"]}/g')
	echo "{\"verdicts\": [$verdicts]}"
	;;
scout:*)
	echo '{"findings": []}'
	;;
auditor:*)
	echo "{\"scores\": {\"functionality\": 1, \"security\": ${SCORE:-1}, \"craft\": 1, \"consistency\": 1}}"
	;;
esac
