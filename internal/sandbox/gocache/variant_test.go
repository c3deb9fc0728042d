package gocache

import (
	"strings"
	"testing"
)

func TestVariantKeepsOnlySettingsThatNameNoProgram(t *testing.T) {
	env := map[string]string{"GOFLAGS": "-trimpath -toolexec=./evil", "CGO_ENABLED": "1", "GOOS": "x CC=./evil", "CC": "./evil"}
	for line, want := range map[string]Variant{
		"go test -run race ./...":                              "-trimpath CGO_ENABLED=1 GOOS=x",
		"go test --race -tags a,b -overlay=o.json ./x":         "-race -tags=a,b -trimpath CGO_ENABLED=1 GOOS=x",
		"go test -race=false -coverprofile c.out -exec ./evil": "-cover -trimpath CGO_ENABLED=1 GOOS=x",
		"go vet -vettool=./evil -tags=$(evil) .":               "-trimpath CGO_ENABLED=1 GOOS=x vet",
		"go tool lint -race":                                   "-trimpath CGO_ENABLED=1 GOOS=x tool",
	} {
		if got, _ := variantOf(strings.Fields(line), func(name string) string { return env[name] }); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
