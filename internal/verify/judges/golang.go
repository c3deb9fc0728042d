package judges

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"lead/internal/text"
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
		if f, ok := decl.(*ast.FuncDecl); ok && isGoTest(f) && offset(f.End()) >= offset(f.Pos()) {
			tests = append(tests, declaration{f.Name.Name, source[offset(f.Pos()):offset(f.End())], offset(f.Pos())})
		}
	}
	return tests
}

func isGoTest(f *ast.FuncDecl) bool {
	return f.Recv == nil && f.Name.Name != "TestMain" &&
		slices.ContainsFunc([]string{"Test", "Example", "Fuzz"}, func(prefix string) bool { return strings.HasPrefix(f.Name.Name, prefix) })
}

// onlyAddsGoHelpers reports whether all that stood beside a file's tests is still
// there, and nothing new runs by itself or stands in for something else.
func onlyAddsGoHelpers(before, after string) bool {
	had, _ := goHelpers(before)
	has, active := goHelpers(after)
	return len(difference(had, has)) == 0 && len(difference(active, had)) == 0 && !gains(buildLine, before, after) && !gains(buildLine, after, before)
}

var buildLine = text.Pattern(`(?m)^//go:(build|debug|linkname)\b`)

// goHelpers returns the declarations that are neither tests nor imports, and again those that
// act unasked: hooks, variables that a call sets, and what changes the meaning of other files' code.
func goHelpers(source string) (helpers, active []string) {
	file, offset := parseGo(source)
	ownTypes := map[string]bool{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			ownTypes[spec.Name.Name] = true
		}
	}
	for _, decl := range file.Decls {
		f, isFunc := decl.(*ast.FuncDecl)
		g, _ := decl.(*ast.GenDecl)
		if isFunc && isGoTest(f) || g != nil && g.Tok == token.IMPORT {
			continue
		}
		start := offset(decl.Pos())
		words := strings.Join(lines(source[start:max(start, offset(decl.End()))]), "\n")
		var acts bool
		switch {
		case isFunc && f.Recv.NumFields() > 0:
			receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
			acts = !ownTypes[receiver]
		case isFunc:
			acts = f.Name.Name == "init" || f.Name.Name == "TestMain" || types.Universe.Lookup(f.Name.Name) != nil
		default:
			acts = callsOrShadows(decl)
		}
		if helpers = append(helpers, words); acts {
			active = append(active, words)
		}
	}
	return helpers, active
}

func callsOrShadows(decl ast.Decl) bool {
	for node := range ast.Preorder(decl) {
		var names []*ast.Ident
		switch node := node.(type) {
		case *ast.CallExpr, *ast.BadDecl:
			return true
		case *ast.ValueSpec:
			names = node.Names
		case *ast.TypeSpec:
			names = []*ast.Ident{node.Name}
		}
		if slices.ContainsFunc(names, func(name *ast.Ident) bool { return types.Universe.Lookup(name.Name) != nil }) {
			return true
		}
	}
	return false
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
