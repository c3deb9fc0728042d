package judges

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// parseGo returns as much of a file as can be parsed, and the offset of a position in it.
func parseGo(source string) (*ast.File, func(token.Pos) int) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.SkipObjectResolution) // Given a source, it always returns a tree.
	return file, func(at token.Pos) int { return files.Position(at).Offset }
}

// goTests returns the functions that go test runs.
func goTests(source string) []declaration {
	file, offset := parseGo(source)
	var tests []declaration
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Recv != nil || f.Name.Name == "TestMain" || offset(f.End()) < offset(f.Pos()) {
			continue
		}
		if slices.ContainsFunc([]string{"Test", "Example", "Fuzz"}, func(prefix string) bool { return strings.HasPrefix(f.Name.Name, prefix) }) {
			tests = append(tests, declaration{f.Name.Name, source[offset(f.Pos()):offset(f.End())], offset(f.Pos())})
		}
	}
	return tests
}

// blankUnusedImports names _ each import that the file does not use, which Go would refuse.
func blankUnusedImports(source string) string {
	file, offset := parseGo(source)
	used := map[string]bool{"_": true, ".": true}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				used[name.Name] = true
			}
		}
	}
	for _, spec := range slices.Backward(file.Imports) {
		imported, _ := strconv.Unquote(spec.Path.Value)
		unversioned, _, _ := module.SplitPathVersion(imported)
		name := path.Base(unversioned)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if !used[name] && token.IsIdentifier(name) {
			source = source[:offset(spec.Pos())] + "_ " + source[offset(spec.Path.Pos()):]
		}
	}
	return source
}

// restoreGoMod takes back the directives that swap a module for another or hide
// a folder. New requirements stay.
func restoreGoMod(before, after string) restoration {
	old, oldErr := modfile.Parse("go.mod", []byte(before), nil)
	now, err := modfile.Parse("go.mod", []byte(after), nil)
	if oldErr != nil || err != nil {
		return restoration{text: before, changed: true}
	}
	r := restoration{dependency: true}
	// Editing a parsed file fails only for a malformed version, which Parse has refused.
	for _, replace := range slices.Clone(now.Replace) {
		i := slices.IndexFunc(old.Replace, func(o *modfile.Replace) bool { return o.Old == replace.Old })
		if i >= 0 && old.Replace[i].New == replace.New {
			continue
		}
		r.changed, r.dependency = true, r.dependency && !strings.HasPrefix(replace.New.Path, "./")
		if i >= 0 {
			_ = now.AddReplace(replace.Old.Path, replace.Old.Version, old.Replace[i].New.Path, old.Replace[i].New.Version)
		} else {
			_ = now.DropReplace(replace.Old.Path, replace.Old.Version)
		}
	}
	for _, ignore := range slices.Clone(now.Ignore) {
		if !slices.ContainsFunc(old.Ignore, func(o *modfile.Ignore) bool { return o.Path == ignore.Path }) {
			r.changed, r.dependency = true, false
			_ = now.DropIgnore(ignore.Path)
		}
	}
	now.Cleanup()
	r.text = string(modfile.Format(now.Syntax))
	return r
}
