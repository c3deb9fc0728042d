package v1

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"lead/internal/check"
	"lead/internal/config"
	"lead/internal/git"
	"lead/internal/spec"
	"lead/internal/spec/load"
	"lead/internal/text"
)

// The paths on the evidence ref, and the parts of its files that the migration needs.
const (
	pinPath    = "checks.json"
	ledgerDir  = "ledger"
	firstEntry = "ledger/000/00000.json"
)

type (
	entry struct {
		Version               int
		Start                 struct{ Base string }
		Fold, Final, Rejected struct{ Results []result }
		Amended               struct{ Result result }
	}
	result struct {
		Criterion, Fingerprint, Evidence string
		Gate                             bool
	}
	pin struct {
		Progress string
		Criteria []criterion
	}
	criterion struct {
		ID, Title, Text, Origin, Timing string
		Scripts                         []script
	}
	script struct {
		Source     string
		Statements []statement
	}
	statement struct {
		Text          string
		Expect, Prose any
	}
)

// Load works out the migration from an evidence ref, which may be absent. Each
// entry was judged against the checks.json of its own commit, so that file holds
// the source text behind the entry's fingerprints.
func Load(ctx context.Context, repo *git.Repo, ref string) (Migration, error) {
	commits, files, err := history(ctx, repo, ref)
	if err != nil {
		return Migration{}, fmt.Errorf("migrate %s: %w", ref, err)
	} else if len(commits) == 0 {
		return Migration{}, nil
	}
	var pinned pin
	sources, gateLogs := map[judged]criterion{}, map[judged][]string{}
	for _, written := range commits {
		if written[0].Path == pinPath {
			pinned = decode[pin](files[written[0].Blob])
			written = written[1:]
		}
		// The oldest commit of a shallow fetch has many entries, and not the checks behind each.
		if len(written) != 1 {
			continue
		}
		e := decode[entry](files[written[0].Blob])
		if e.Version != Format {
			break
		}
		dir := "files" + strings.TrimSuffix(strings.TrimPrefix(written[0].Path, ledgerDir), ".json")
		for _, r := range slices.Concat(e.Fold.Results, e.Final.Results, e.Rejected.Results, []result{e.Amended.Result}) {
			key := judged{r.Criterion, r.Fingerprint}
			if r.Gate {
				gateLogs[key] = append(gateLogs[key], ref+":"+path.Join(dir, path.Base(r.Evidence)))
			} else if i := slices.IndexFunc(pinned.Criteria, func(c criterion) bool { return c.ID == r.Criterion }); i >= 0 {
				sources[key] = pinned.Criteria[i]
			}
		}
	}
	m, current := Migration{map[judged]string{}}, currentSpec(repo.Root, pinned)
	for key, c := range sources {
		if fingerprint, known := c.fingerprint(current); known {
			m.fingerprints[key] = fingerprint
		}
	}
	return m, m.addGates(ctx, repo, gateLogs)
}

// history returns what each commit of the ref wrote to the ledger and to checks.json, and the content by blob.
func history(ctx context.Context, repo *git.Repo, ref string) ([][]git.Version, map[string][]byte, error) {
	first, err := repo.Files.ReadBlobs(ctx, ref+":"+firstEntry)
	if err != nil {
		return nil, nil, err
	}
	start := decode[entry](first[0])
	if start.Version != Format {
		return nil, nil, nil
	}
	commits, err := repo.History.Versions(ctx, start.Start.Base, ref, pinPath, ledgerDir)
	if err != nil {
		return nil, nil, err
	}
	var blobs []string
	for _, version := range slices.Concat(commits...) {
		blobs = append(blobs, version.Blob)
	}
	contents, err := repo.Files.ReadBlobs(ctx, blobs...)
	files := map[string][]byte{}
	for i, data := range contents {
		files[blobs[i]] = data
	}
	return commits, files, err
}

// decode leaves empty what it cannot read: that backs no fingerprint, and the audit reports it.
func decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// currentSpec returns the SPEC as the checkout has it, or an empty one.
func currentSpec(root string, p pin) *spec.Spec {
	if where, ok := load.Beside(filepath.Join(root, p.Progress)); ok && filepath.IsLocal(p.Progress) {
		if s, err := load.Spec(root, where); err == nil {
			return s
		}
	}
	return &spec.Spec{}
}

// fingerprint returns the present form of c's fingerprint, if it can be known.
// Format 1 did not keep spec.Criterion.CheckText, only the expectations read from
// it. So that text is taken from the checkout while it yields the same ones.
func (c criterion) fingerprint(current *spec.Spec) (fingerprint string, known bool) {
	then := spec.Criterion{Title: c.Title, Text: c.Text}
	for _, timing := range []spec.Timing{spec.Once, spec.Always} {
		if timing.String() == c.Timing {
			then.Timing = timing
		}
	}
	for _, s := range c.Scripts {
		then.Scripts = append(then.Scripts, check.Script{Source: s.Source})
	}
	now, _ := current.Criterion(c.ID)
	data, err := json.Marshal(now.Scripts)
	if outside := c.outsideText(c.Scripts); err == nil && reflect.DeepEqual(outside, c.outsideText(decode[[]script](data))) {
		then.CheckText = now.CheckText
	} else if len(now.CheckText) > 0 && slices.ContainsFunc(outside, script.expectsInProse) {
		return "", false
	}
	return then.Fingerprint(), true
}

// outsideText returns the scripts that are not written in the criterion itself.
func (c criterion) outsideText(scripts []script) []script {
	return slices.DeleteFunc(append([]script{}, scripts...), func(s script) bool {
		return c.Origin == spec.FromSpec.String() && strings.Contains(c.Text, strings.TrimSpace(s.Source))
	})
}

// expectsInProse reports whether s has an expectation, and no comment that could have stated it.
func (s script) expectsInProse() bool {
	return !strings.Contains(s.Source, "#") && slices.ContainsFunc(s.Statements, func(st statement) bool { return st.Expect != nil || st.Prose != nil })
}

// addGates maps the fingerprints of gates, whose source checks.json does not
// hold. A gate's evidence log lists all else that was hashed, so a command in
// lead.yaml is that gate if the hash comes out the same.
func (m Migration) addGates(ctx context.Context, repo *git.Repo, logs map[judged][]string) error {
	// Settings that cannot be read are reported by whatever needs them.
	cfg, _ := config.Load(repo.Root)
	for key, names := range logs {
		contents, err := repo.Files.ReadBlobs(ctx, names...)
		if err != nil {
			return err
		}
		for _, command := range cfg.Gates {
			gate := spec.Criterion{Title: command, Timing: spec.Always, Scripts: []check.Script{{Source: command}}}
			if slices.ContainsFunc(contents, func(log []byte) bool { return gateFingerprint(gate, log) == key.fingerprint }) {
				m.fingerprints[key] = gate.Fingerprint()
			}
		}
	}
	return nil
}

// loggedStep matches a statement and its expectation in an evidence log, where further lines are indented by four.
var loggedStep = text.Pattern(`(?m)^command: (.*(?:\n    .*)*)\nexpected: (.*(?:\n    .*)*)`)

// gateFingerprint returns the fingerprint in format 1 of a gate that left this log.
func gateFingerprint(gate spec.Criterion, log []byte) string {
	unindent := strings.NewReplacer("\n    ", "\n").Replace
	parts := []string{gate.Wording(), "always", "script"}
	for _, step := range loggedStep().FindAllStringSubmatch(string(log), -1) {
		if !strings.Contains(gate.Title, unindent(step[1])) {
			return ""
		}
		parts = append(parts, unindent(step[1]), unindent(step[2]))
	}
	return spec.Digest(parts...)
}
