package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lead/internal/check"
	"lead/internal/git"
	"lead/internal/spec"
)

func (f *fixture) wantAudit(verdicts string, damaged int) {
	f.Helper()
	audit, err := New(f.repo, f.spec).Audit(f.Context())
	f.must(err)
	var got []string
	for _, result := range audit.Criteria {
		got = append(got, string(result.Verdict))
	}
	if strings.Join(got, " ") != verdicts || len(audit.Damage) != damaged {
		f.Errorf("the audit gives %v with damage %v; want %s with %d", got, audit.Damage, verdicts, damaged)
	}
}

func finished(t *testing.T) *fixture {
	f := started(t)
	evidence := []Evidence{pass("AC-1"), shown("AC-2", check.Debt, "no"), pass("AC-3")}
	for i := range evidence {
		evidence[i].Fingerprint = f.spec.Criteria[i].Fingerprint()
	}
	f.fold("M1", evidence[:2]...)
	f.fold("M2", evidence[2])
	_, err := f.rec.Final(t.Context(), f.tip, evidence)
	f.must(err)
	return f
}

func TestAuditComparesFoldLinesWithTheRef(t *testing.T) {
	t.Parallel()
	f := finished(t)
	clean := f.read(progressMD)
	for _, c := range []struct {
		progress, want string
		damaged        int
	}{
		{clean, "PASS DEBT PASS", 0},
		{"", "PASS DEBT PASS", 0},
		{strings.NewReplacer("\n", "  \r\n", "M1:", "- **M1**:", ".*", `.\*`).Replace(clean), "PASS DEBT PASS", 0},
		{clean + "\n```\nM9: AC-3=PASS | evidence: x/M9.* | fold-at: then\n```\n", "PASS DEBT PASS", 0},
		{strings.Replace(clean, "PASS-WITH-DEBT", "PASS", 1), "PASS GAP PASS", 1},
		{strings.Replace(clean, ", AC-2=PASS-WITH-DEBT", "", 1), "PASS GAP PASS", 1},
		{strings.Replace(clean, "10:14", "10:15", 1), "GAP GAP PASS", 2},
		{strings.Replace(clean, "s1/M2", "s9/M2", 1), "PASS DEBT GAP", 1},
		{clean + "M3: AC-9=PASS | evidence: " + evidenceDir + "M3.* | fold-at: 2027-01-02T10:14:00Z\n", "PASS DEBT PASS", 1},
	} {
		f.write(progressMD, c.progress)
		f.wantAudit(c.want, c.damaged)
	}
}

func TestAuditRestoresWhatIsAbsentAndReportsWhatIsAltered(t *testing.T) {
	t.Parallel()
	f := finished(t)
	f.write(evidenceDir+"final.AC-3.out", "better")
	log := filepath.Join(f.root, evidenceDir, "M1.AC-1.log")
	f.must(os.Rename(log, log+".real"))
	f.must(os.Symlink(log+".real", log))
	f.wantAudit("GAP DEBT GAP", 2)

	f.must(os.RemoveAll(filepath.Join(f.root, stateDir)))
	f.wantAudit("PASS DEBT PASS", 0)
	f.wantIn(evidenceDir+"final.AC-3.out", "ok")
}

func TestAuditDoesNotVouchForACriterionThatChanged(t *testing.T) {
	t.Parallel()
	f := finished(t)
	f.spec.Criteria[0].Text = "and twice as fast"
	f.spec.Criteria = append(f.spec.Criteria, spec.Criterion{ID: "AC-4", Milestone: "M2"})
	f.wantAudit("GAP DEBT PASS PENDING", 1)
}

func TestPinnedChecksComeBackUnchanged(t *testing.T) {
	t.Parallel()
	f := started(t)
	script, err := check.Parse("grep -r x .\n# expect: no matches\n")
	f.must(err)
	c := &f.spec.Criteria[2]
	c.Scripts, c.Origin, c.Timing, c.Text = []check.Script{script}, spec.Proposed, spec.Once, "없음"
	f.must(f.rec.Pin(t.Context()))
	tip := f.git("rev-parse", EvidenceRef(f.spec.ID))
	f.must(f.rec.Pin(t.Context()))
	if f.git("rev-parse", EvidenceRef(f.spec.ID)) != tip {
		t.Error("pinning the same checks again moved the ref")
	}
	pinned, err := Pinned(t.Context(), f.repo, f.spec.ID)
	f.must(err)
	if got := pinned.Criteria[2]; got.Fingerprint() != c.Fingerprint() || got.Origin != c.Origin || pinned.ProgressPath != f.spec.ProgressPath {
		t.Errorf("got %+v, want %+v", got, *c)
	}
}

func TestRefFromElsewhereIsNotTrusted(t *testing.T) {
	t.Parallel()
	f := finished(t)
	tip := f.git("rev-parse", EvidenceRef(f.spec.ID))
	alter := func(file git.File) {
		commit, err := f.repo.Commits.CommitFiles(t.Context(), tip, "alter", []git.File{file})
		f.must(err)
		f.git("update-ref", EvidenceRef(f.spec.ID), commit)
	}
	for want, file := range map[string]git.File{
		"outside the evidence folder": {Path: ledgerPath(4), Data: []byte(`{"version": 1, "seq": 4, "final": {}, "files": [{"name": "../../../../Makefile"}]}`)},
		"is in format 3":              {Path: ledgerPath(4), Data: []byte(`{"version": 3, "fold": 7}`)},
		"entry 1 of its ledger":       {Path: ledgerPath(1), Remove: true},
	} {
		alter(file)
		if _, err := New(f.repo, f.spec).Audit(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	alter(git.File{Path: filesDir(2) + "/M2.AC-3.out", Data: []byte("better")})
	f.must(os.RemoveAll(filepath.Join(f.root, stateDir)))
	f.wantAudit("PASS DEBT GAP", 1)
}
