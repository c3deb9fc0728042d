package worktree_test

import (
	"fmt"
	"strings"
	"testing"

	"lead/internal/testkit/gittest"
)

// put is a shell function that makes files, and the folders above them.
const put = `put() { for f; do mkdir -p "$(dirname "$f")"; echo x >"$f"; done; }; `

func TestIgnoredWorkIsNamedAndBuildOutputIsNot(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, put+`put Cargo.toml web/package.json src/a.rs
		printf '%s\r\n' '# output' target/ dist/ node_modules/ __pycache__/ '*.log' /app '*.gen' '!kept.gen' local/ deps/ .env >.gitignore
		echo mine.txt >.git/info/exclude`)
	tree := f.Tree(f.Base)
	gittest.OK(t, tree.Keep("deps"))
	gittest.OK(t, tree.Omit(".env"))
	gittest.Sh(t, tree.Dir, put+`put target/debug/a web/dist/a.js web/node_modules/m/i.js src/__pycache__/a.pyc run.log deps/lib .env local/x.log
		printf 'ELF\0' >app; chmod +x app; mkdir dist
		put src/target/aim.rs mine.txt kept.gen {1..8}.gen`)

	gittest.Equal(t, "snapshot", f.Changed(f.Snapshot(tree)), "A kept.gen")
	const generated = " ignored by `*.gen` in .gitignore:8"
	gittest.Equal(t, "left out", strings.ReplaceAll(fmt.Sprint(tree.LeftOut()), "} {", "\n"), "[{"+strings.Join([]string{
		"1.gen" + generated, "2.gen" + generated, "3.gen" + generated, "4.gen" + generated, "5.gen" + generated + "; so are 3 more",
		"mine.txt ignored by `mine.txt` in .git/info/exclude:1",
		"src/target ignored by `target/` in .gitignore:2",
	}, "\n")+"}]")
}

func TestTheGlobalIgnoreFileDropsNoSource(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, put+`put package.json README.md .github/ci.yml; echo '*.snap.js' >.gitignore`)
	f.Shell(`printf '%s\n' lib/ dist '*.sql' '*.yml' 'test*' .DS_Store .env .idea/ '*.pem' '*~' secrets.json '*.local.md' >.git/global
		git config core.excludesFile "$PWD/.git/global"`)
	tree := f.Tree(f.Base)
	gittest.Sh(t, tree.Dir, put+`put lib/a.js lib/data.json db/1.sql tests/test_a.py .github/release.yml
		put .DS_Store .env lib/.env .idea/run.yml key.pem a.js~ secrets.json NOTES.local.md dist/a.js lib/a.snap.js`)

	gittest.Equal(t, "snapshot", f.Changed(f.Snapshot(tree)), "A .github/release.yml, A db/1.sql, A lib/a.js, A lib/data.json, A tests/test_a.py")
	gittest.Equal(t, "left out", leftOut(tree), ".env .idea/run.yml NOTES.local.md a.js~ key.pem lib/.env lib/a.snap.js secrets.json")
	gittest.Equal(t, "reason", tree.LeftOut()[0].Reason, "ignored by `.env` in your global ignore file")
}

func TestAGloballyIgnoredFolderHidesNoOtherRule(t *testing.T) {
	t.Parallel()
	f := gittest.Setup(t, put+`put package.json`)
	f.Shell(`printf '%s\n' secrets.json lib/ >.git/global; git config core.excludesFile "$PWD/.git/global"`)
	gittest.Equal(t, "snapshot", f.Changed(f.Author(f.Base, put+"put lib/secrets.json lib/data.json")), "A lib/data.json")
}

func TestEditsInSubmodulesAreNamedAtAnyDepth(t *testing.T) {
	t.Parallel()
	const add = "git -c protocol.file.allow=always submodule -q "
	inner := gittest.Setup(t, "echo v1 >inner.txt")
	lib := gittest.Setup(t, put+fmt.Sprintf("put same.txt gone.txt; echo '*.o' >.gitignore; %s add %q inner", add, inner.Top))
	f := gittest.Setup(t, fmt.Sprintf("%[1]s add %q lib; %[1]s update --init --recursive", add, lib.Top))
	tree := f.Tree(f.Base)

	gittest.Sh(t, tree.Dir, put+"put lib/same.txt lib/__pycache__/a.pyc lib/a.o")
	f.Snapshot(tree)
	gittest.Equal(t, "left out after a build", leftOut(tree), "")

	gittest.Sh(t, tree.Dir, put+"put lib/new/file.c; rm lib/gone.txt; echo v2 >lib/inner/inner.txt")
	gittest.Equal(t, "snapshot", f.Snapshot(tree), f.Base)
	gittest.Equal(t, "left out", leftOut(tree), "lib/gone.txt lib/inner/inner.txt lib/new/file.c")
	gittest.Equal(t, "reason", tree.LeftOut()[0].Reason, "in the submodule lib, which is another repository")
}
