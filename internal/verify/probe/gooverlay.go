package probe

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// WriteGoOverlay has the go command leave the tests that are not selected out of
// the program, since to compile them takes longer than to run the rest. They are
// still checked for errors. The stand-in for go finds the overlay in logs.
func (s Selection) WriteGoOverlay(project, logs string) error {
	if s.Titles == nil {
		return nil
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return err
	}
	defer root.Close()
	if project, err = filepath.EvalSymlinks(project); err != nil {
		return err
	}
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for _, suite := range s.Suites {
		for name, source := range s.blankOtherTests(readGoTests(root.FS(), suite)) {
			copied := filepath.Join(logs, fmt.Sprint("overlay-", len(overlay.Replace)))
			if err := os.WriteFile(copied, []byte(source), 0o600); err != nil {
				return err
			}
			overlay.Replace[filepath.Join(project, name)] = copied
		}
	}
	if len(overlay.Replace) == 0 {
		return nil
	}
	data, _ := json.Marshal(overlay) // Strings always encode.
	return os.WriteFile(filepath.Join(logs, "overlay.json"), data, 0o600)
}

// readGoTests returns the test files of a folder by their paths. What it cannot read is compiled as it is.
func readGoTests(project fs.FS, folder string) map[string]string {
	sources := map[string]string{}
	entries, _ := fs.ReadDir(project, folder)
	for _, entry := range entries {
		if name := path.Join(folder, entry.Name()); strings.HasSuffix(name, "_test.go") && entry.Type().IsRegular() {
			data, _ := fs.ReadFile(project, name)
			sources[name] = string(data)
		}
	}
	return sources
}

// blankOtherTests returns the changed files of a package in which each test that is neither
// selected nor mentioned is named _. The compiler makes no code for such a function.
func (s Selection) blankOtherTests(sources map[string]string) map[string]string {
	positions, files := token.NewFileSet(), map[string]*ast.File{}
	uses := map[string]int{}
	var literals strings.Builder
	for name, source := range sources {
		file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		files[name] = file
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.Ident:
				uses[node.Name]++
			case *ast.BasicLit:
				// A test may start its own program again, to run another test by name.
				if strings.Contains(node.Value, "Test") {
					literals.WriteString(node.Value)
				}
			}
		}
	}
	blanked, spared := map[string]string{}, s.sparedPackage(files)
	for name, file := range files {
		if file.Name.Name == spared {
			continue
		}
		source := []byte(sources[name])
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Recv != nil || f.Name.Name == "TestMain" || !isTestName(f.Name.Name) {
				continue
			}
			if title := f.Name.Name; uses[title] == 1 && !slices.Contains(s.Titles, title) && !strings.Contains(literals.String(), title) {
				copy(source[positions.Position(f.Name.Pos()).Offset:], "_"+strings.Repeat(" ", len(title)-1))
			}
		}
		if string(source) != sources[name] {
			blanked[name] = string(source)
		}
	}
	return blanked
}

// sparedPackage names the package under test if all selected tests lie outside it, in
// its _test package. Left as it is, it is most likely in the build cache.
func (s Selection) sparedPackage(files map[string]*ast.File) (name string) {
	for _, file := range files {
		if strings.HasSuffix(file.Name.Name, "_test") {
			continue
		}
		if name = file.Name.Name; slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
			f, ok := decl.(*ast.FuncDecl)
			return ok && slices.Contains(s.Titles, f.Name.Name)
		}) {
			return ""
		}
	}
	return name
}

func isTestName(name string) bool {
	return slices.ContainsFunc([]string{"Test", "Example", "Benchmark", "Fuzz"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
