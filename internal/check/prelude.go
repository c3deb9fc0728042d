package check

import (
	"fmt"
	"slices"
	"strings"

	"lead/internal/text"
)

// prelude defines how the script's bash reports to its Watch. It needs bash 3.2
// and forks nothing.
//
// Reports are marks within the two output streams, written through copies of
// their descriptors that the script's own redirections leave alone. A mark holds
// a secret that lives only in this text. Bash has read all of it from its
// standard input before the first statement runs, so a child finds the secret in
// no file, argument or variable.
const prelude = `{
exec </dev/null 57>&1 58>&2
__lead_mark() { builtin printf '\036%%s%%s\036' %s "$1"; }
__lead_begin() {
  __lead_mark "B$1" >&57; __lead_mark "B$1" >&58
  export LEAD_STATEMENT=$1; __lead_open=1 __lead_errexit=
  case $2$- in lenient*e*) set +e; __lead_errexit=1;; esac
  [ -z "$__lead_xtrace" ] || set -x
}
__lead_resume() { return "$__lead_status"; }
__lead_end() {
  [ -n "$__lead_open" ] || return 0
  local IFS=,
  __lead_mark "E$*" >&57; __lead_mark "E$*" >&58
  __lead_open= __lead_status=$1; shift; __lead_PIPESTATUS=("$@")
  case $- in *x*) set +x; __lead_xtrace=1;; *) __lead_xtrace=;; esac
  [ -z "$__lead_errexit" ] || set -e
}
__lead_note() {
  local status=$? probe=$1 lacks=0; shift
  while [ $# -gt 0 ]; do [ -e "$1" ] || lacks=1; shift; done
  __lead_mark "N$probe,$status,$lacks" >&58
  return "$status"
} 2>/dev/null
__lead_drain() { local status=$?; command -p cat >/dev/null; return "$status"; } 2>/dev/null
__lead_status=0 __lead_open= __lead_xtrace=
`

// program returns the bash text that runs every statement in one process.
func (s Script) program(secret string) string {
	p := s.plan()
	var b strings.Builder
	fmt.Fprintf(&b, prelude, secret)
	for i, st := range s.Statements {
		// Under "set -e", a statement that may rightly fail must not end the script.
		mode := "lenient"
		if st.Bare() && st.Unread == "" && !st.HandsOn && !p.shapes[i].ReportsOutcome() && p.shapes[i].Last().Name != "" || p.shapes[i].Last().Is("set") {
			mode = "strict"
		}
		begin := fmt.Sprintf("__lead_begin %d %s", i, mode)
		for _, id := range p.needs[i] {
			begin += fmt.Sprintf(`; [ -n "${%s+set}" ] || __lead_note %d || :`, p.probes[id].code, id)
		}
		// eval parses each statement only once those before it have run, as bash
		// does in a file. The second __lead_end is for a statement that it rejects.
		code := fmt.Sprintf("{ %s; __lead_resume && :; } 2>/dev/null\n%s\n{ __lead_end $? \"${PIPESTATUS[@]}\"; } 2>/dev/null", begin, p.code[i])
		fmt.Fprintf(&b, "eval %s\n{ __lead_end $? $?; } 2>/dev/null\n", singleQuoted(code))
	}
	b.WriteString("exit 0\n}\n")
	return b.String()
}

// singleQuoted keeps every byte of s as it is, which $'...' does not in bash 3.2.
func singleQuoted(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// Conduct returns a key that is equal for scripts that run the same commands, whatever each
// expects. One can then be judged on the other's observations, unless those are Clipped.
func (s Script) Conduct() string {
	// Under "set -e", what a statement expects decides whether its failure ends the script.
	mayExitOnError := slices.ContainsFunc(s.Statements, func(st Statement) bool {
		return slices.ContainsFunc(st.Calls(), func(words []string) bool {
			return text.OneOf(words[0], "set shopt source . eval")
		})
	})
	if mayExitOnError {
		return s.program("")
	}
	p := s.plan()
	return fmt.Sprintf("%q %v", p.code, p.needs)
}
