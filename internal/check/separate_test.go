package check_test

import (
	"testing"

	"lead/internal/check"
)

func TestOnlyStatementsThatNeedNoNeighbourAreSeparated(t *testing.T) {
	for source, want := range map[string]int{
		"go test ./cart -run TestLimit\ngo test ./...":             2,
		"grep -q Limit cart.go\npytest -k limit\nnpm test\nruff .": 4,
		"CI=1 npm test 2>&1 | tail\nmake test":                     2,

		"go test ./...":                                         0,
		"grep -q a f\ngrep -q b f":                              0,
		"cd web\nnpm test":                                      0,
		"export TZ=UTC\npytest":                                 0,
		"make generate\ngo test ./...":                          0,
		"npm run build\nnpm test":                               0,
		"pytest >log\npytest -k a":                              0,
		"go test ./...\ntest ! -e leftover":                     0,
		"go test ./...\ngit diff --exit-code":                   0,
		"go test -coverprofile=c ./...\ngo tool cover -func=c":  0,
		"./serve &\npytest":                                     0,
		"pytest -k a\ntest $? = 1\npytest -k b":                 0,
		"pytest -k a\npytest -k b | grep -c ok\n# expect: == 0": 0,
	} {
		script, err := check.Parse(source)
		if got := len(check.Separate([]check.Script{script})); err != nil || got != want {
			t.Errorf("%q: %d parts (%v), want %d", source, got, err, want)
		}
	}
}

func TestOnlyWhatARunnerPrintsMayDifferBetweenTheSameCommands(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"mvn -q -B test", "mvn -B test"}:                  true,
		{"go test -v -count=1 ./...", "go test ./..."}:     true,
		{"python3 -m pytest -q -x", "python3 -m pytest"}:   true,
		{"go test -short ./...", "go test ./..."}:          false,
		{"go test ./cart", "go test ./..."}:                false,
		{"env QUICK=1 go test ./...", "go test ./..."}:     false,
		{"python3 -m pytest -k cart", "python3 -m pytest"}: false,
		{"./test.sh -q", "./test.sh"}:                      false,
	} {
		a, b := check.Classify(parse(t, pair[0]).Statements[0]), check.Classify(parse(t, pair[1]).Statements[0])
		if a.SameAs(b) != want {
			t.Errorf("%q are the same: %t", pair, !want)
		}
	}
}
