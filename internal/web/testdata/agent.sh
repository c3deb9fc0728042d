# Plays every role for a card whose work is greet.py. A revision adds a line for each comment that it was given.
prompt=$(cat)
case $LEAD_ROLE:$LEAD_MILESTONE in
planner:*)
	dir=.moai/specs/$LEAD_SPEC
	mkdir -p "$dir"
	word=Hello
	case $prompt in *"Say Howdy"*) word=Howdy ;; esac
	cat >"$dir/spec.md" <<END
---
id: $LEAD_SPEC
title: Greet the user
tier: S
status: draft
---
The program greets whoever starts it.

## Assumptions
- The greeting is in English <img src=x>.

## Open questions
- Should it use their name?
END
	printf '### M1 — Print a greeting\nWrite it.\n\nFiles: `greet.py`\nCriteria: AC-001\n' >"$dir/plan.md"
	printf '### AC-001 — It says %s\n```bash\ngrep -q %s greet.py\n```\n' $word $word >"$dir/acceptance.md"
	;;
author:sync) ;;
author:M1)
	printf '# Greets <img src=x>.\ndef greet(times=1):\n    return "Howdy <img src=x>" * times\n' >greet.py
	echo a >a.txt
	;;
author:M2) echo b >b.txt ;;
author:*) grep -o 'greet.py:[0-9].*: [A-Z][a-z ]*' <<<"$prompt" | sort -u >revised.txt ;;
peer:*)
	echo "{\"verdicts\": [$(sed 's/[^,][^,]*/{"criterion": "&", "verdict": "PASS", "cites": ["revised.txt:1"]}/g' <<<"$LEAD_CRITERIA")]}"
	;;
auditor:*) echo '{"scores": {"functionality": 1, "security": 1, "craft": 1, "consistency": 1}}' ;;
esac
