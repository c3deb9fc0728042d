package deps

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestOnlyWhatWasCompiledIsKept(t *testing.T) {
	const (
		library = "target/debug/deps/libshop-0123456789abcdef.rlib"
		record  = "target/debug/.fingerprint/shop-0123456789abcdef/lib-shop"
		cargo   = "make " + library + " 1; make " + record + " 2; "
		maven   = "make java/target/classes/Shop.class 1; make java/target/maven-status/inputFiles.lst 2; "
	)
	for name, c := range map[string]struct {
		command string
		tool    Tool
		kept    bool
		// there and gone are paths after a build was kept.
		there, gone []string
	}{
		"Cargo's results go": {
			command: cargo + "make target/debug/shop 3; make Cargo.lock 3; mkdir -p target/tmp/left", tool: Cargo, kept: true,
			there: []string{library, "target/CACHEDIR.TAG"}, gone: []string{"target/debug/shop", "target/tmp", "Cargo.lock"},
		},
		"Maven's reports go": {
			command: maven + "make java/target/surefire-reports/TEST-Shop.xml 3", tool: Maven, kept: true,
			there: []string{"java/target/classes/Shop.class"}, gone: []string{"java/target/surefire-reports"},
		},
		"another tool's build goes": {command: maven + cargo, tool: Cargo, kept: true, gone: []string{"java/target"}},
		"nothing was compiled":      {command: "make target/note 1", tool: Cargo},
		"a file was added":          {command: cargo + "make generated.rs 1", tool: Cargo},
		"a folder was added":        {command: cargo + "mkdir left", tool: Cargo},
		"a file was removed":        {command: cargo + "rm Cargo.toml", tool: Cargo},
		"a file was put back":       {command: "mv Cargo.toml kept; " + cargo + "cp -p kept Cargo.toml; rm kept", tool: Cargo},
		"what a test wrote among the classes goes": {
			command: maven + "make java/target/classes/data.txt 3; mkdir java/target/classes/left; make web/target/classes/Web.class 4", tool: Maven, kept: true,
			there: []string{"java/target/classes/Shop.class", "web/target/classes/Web.class"}, gone: []string{"java/target/classes/data.txt", "java/target/classes/left"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			// make writes a file, and dates it at a minute of one hour.
			run := func(line string) {
				command := exec.CommandContext(t.Context(), "bash", "-ec", `make() { mkdir -p "$(dirname "$1")"; touch -t "20200101000$2" "$1"; }; `+line)
				command.Dir = top
				if out, err := command.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
			}
			run("make Cargo.toml 0; make java/pom.xml 0; make web/pom.xml 0; make target/CACHEDIR.TAG 0")
			build, err := BeginBuild(top, project(".", "Cargo.toml", "java/pom.xml", "web/pom.xml").BuildFolders())
			if err != nil {
				t.Fatal(err)
			}
			// The clock that stamps files has to tick first.
			run("touch target/a; until [ target/b -nt target/a ]; do touch target/b; done; rm target/[ab]; " + c.command)
			if kept := build.KeepOnlyCompiled(c.tool); kept != c.kept {
				t.Fatalf("kept is %v", kept)
			}
			for want, names := range map[bool][]string{true: c.there, false: c.gone} {
				for _, name := range names {
					if _, err := os.Stat(filepath.Join(top, name)); (err == nil) != want {
						t.Errorf("%s: want it there: %v, got %v", name, want, err)
					}
				}
			}
		})
	}
}
