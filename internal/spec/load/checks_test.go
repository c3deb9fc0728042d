package load_test

import (
	"fmt"
	"strings"
	"testing"

	"lead/internal/spec"
	"lead/internal/spec/load"
)

const checksFile = specFolder + "checks.md"

// propose returns the project with a proposal for AC-1 added to its checks file.
func propose(t *testing.T, project files, script string) files {
	project[checksFile] = string(load.AppendChecks([]byte(project[checksFile]), project.read(t, specID), []load.Proposal{{Criterion: "AC-1", Script: script}}))
	return project
}

func (f files) edit(name, old, replacement string) files {
	f[name] = strings.ReplaceAll(f[name], old, replacement)
	return f
}

func inForce(t *testing.T, project files) string {
	s := project.read(t, specID)
	return fmt.Sprint(s.Criteria[0].Origin, " ", checks(s.Criteria[0]), " ", len(s.Warnings))
}

func TestAProposalBindsUntilItsCriterionChanges(t *testing.T) {
	project := moai("", "### AC-1 — Cap\n- [ ] Ten at most.")
	unbound := project.read(t, specID).Criteria[0].Fingerprint()
	propose(t, project, "test -f a")
	equal(t, inForce(t, project), "proposed AC-1 mechanical: test -f a 0")
	equal(t, project.read(t, specID).Criteria[0].Fingerprint() == unbound, false)

	project.edit(checksFile, "\n", "\r\n").edit(specFolder+"acceptance.md", "[ ]", "[x]")
	equal(t, inForce(t, project), "proposed AC-1 mechanical: test -f a 0")

	project.edit(specFolder+"acceptance.md", "Ten", "Nine")
	equal(t, inForce(t, project), "spec AC-1 unbound 1")
	equal(t, inForce(t, propose(t, project, "test -f b")), "proposed AC-1 mechanical: test -f b 0")
}

func TestAnEditedProposalIsTheUsers(t *testing.T) {
	project := propose(t, moai("", "### AC-1 — Cap"), "test -f a").edit(checksFile, "-f a", "-f b")
	equal(t, inForce(t, project), "user AC-1 mechanical: test -f b 0")
	equal(t, inForce(t, propose(t, project, "test -f c")), "user AC-1 mechanical: test -f b 0")
}

func TestOnlyTheUserReplacesWhatTheSpecDecides(t *testing.T) {
	mechanical := "### AC-1 — Cap\n" + bash("go test ./cart")
	equal(t, inForce(t, propose(t, moai("", mechanical), "true")), "spec AC-1 mechanical: go test ./cart 1")
	equal(t, inForce(t, propose(t, moai("", "### AC-1 — It looks right"), "test -f a")), "spec AC-1 unbound 1")

	judged := mechanical + "Verify: ´cat notes´ reads well"
	equal(t, inForce(t, propose(t, moai("", judged), "test -s notes")), "proposed AC-1 mechanical: go test ./cart, test -s notes 0")

	project := moai("", mechanical)
	project[checksFile] = "### AC-1\n" + bash("go test ./other")
	equal(t, inForce(t, project), "user AC-1 mechanical: go test ./other 0")
}

func TestAProposalCannotWriteOtherEntries(t *testing.T) {
	project := propose(t, moai("", "### AC-1 a\n### AC-2 b\n"+bash("go test ./cart")), "cat <<'E' | grep -q x f\n```\n### AC-2\n```bash\ntrue\n```\nE")
	s := project.read(t, specID)
	equal(t, s.Criteria[0].Origin, spec.Proposed)
	equal(t, checks(s.Criteria[1]), "AC-2 mechanical: go test ./cart")
}
