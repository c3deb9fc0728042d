package outline

import (
	"path"
	"slices"
	"strings"

	"lead/internal/spec"
	"lead/internal/spec/md"
)

// findFiles reads each milestone's "Files:" line, or else takes the files that
// its text names. Where milestones leave it open, the plan's own list counts too.
func findFiles(s *spec.Spec, doc *md.Doc, blocks [][]md.Block) {
	declared := 0
	inferred := map[int][]string{}
	for i := range s.Milestones {
		m := &s.Milestones[i]
		value, ok := Field(m.Text, "files", "file", "files to modify", "files to change", "target files", "파일", "대상 파일", "변경 파일", "주요 파일")
		if m.Files = unique(declaredFiles(value)); len(m.Files) > 0 || ok && md.Says(value, "none") {
			m.Listed = append([]string{}, m.Files...)
			declared++
			continue
		}
		inferred[i] = filesIn(blocks[i])
	}
	if declared > 0 && declared == len(s.Milestones) {
		return
	}
	listed := filesIn(fileSections(doc))
	if len(s.Milestones) == 0 && len(listed) == 0 {
		listed = filesIn(doc.Blocks)
	}
	full := fullPaths(listed, s.Milestones, inferred)
	for i, files := range inferred {
		s.Milestones[i].Files = spellOut(files, full)
	}
	s.Mentioned = spellOut(listed, full)
}

// fileSections returns the blocks under headings such as "Files affected".
func fileSections(doc *md.Doc) []md.Block {
	var blocks []md.Block
	within, spared := 0, false
	for _, b := range doc.Blocks {
		if b.Kind == md.Heading {
			if b.Level <= within {
				within = 0
			}
			if within == 0 && b.Level > 1 && md.Says(b.Text, "files", "file change", "change surface", "파일") {
				within = b.Level
			}
			spared = isSpared(b.Text) || md.Says(b.Text, "reference", "참고")
		} else if within > 0 && !spared {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// fullPaths maps each bare file name to a path under which the plan also gives it.
func fullPaths(listed []string, milestones []spec.Milestone, inferred map[int][]string) map[string]string {
	full := map[string]string{}
	note := func(files []string) {
		for _, file := range files {
			switch base := path.Base(file); {
			case base == file:
			case full[base] == "" || strings.HasSuffix(file, "/"+full[base]):
				full[base] = file
			case full[base] != file && !strings.HasSuffix(full[base], "/"+file):
				full[base] = ambiguous
			}
		}
	}
	note(listed)
	for i, m := range milestones {
		note(m.Files)
		note(inferred[i])
	}
	return full
}

// ambiguous stands for a name that the plan gives in several folders.
const ambiguous = "/"

func spellOut(files []string, full map[string]string) []string {
	for i, file := range files {
		if known := full[path.Base(file)]; strings.HasSuffix(known, "/"+file) || known == ambiguous && !strings.Contains(file, "/") {
			files[i] = known
		}
	}
	return unique(slices.DeleteFunc(files, func(file string) bool { return file == ambiguous }))
}

// declaredFiles reads the value of a "Files:" line, where a name in code or
// alone between commas is a file even without an extension.
func declaredFiles(value string) []string {
	var files []string
	for line := range strings.Lines(value) {
		spans, prose := md.Spans(line), md.Prose(line)
		for _, span := range spans {
			before := strings.TrimRight(prose[:span.Start], " ")
			listed := before == "" || before == "-" || strings.HasSuffix(before, "`,") || strings.HasSuffix(before, ":")
			if file, ok := asFile(span.Code); ok || listed && file != "" && !strings.ContainsAny(file, "()={") && !strings.HasPrefix(file, "-") &&
				!strings.Contains(before, "(") && !strings.Contains(before, "—") {
				files = append(files, file)
			}
		}
		for word := range strings.FieldsFuncSeq(prose, isSeparator) {
			if file, ok := asFile(word); ok && !strings.Contains(word, "`") {
				files = append(files, file)
			}
		}
	}
	return files
}

// filesIn returns the files that prose names, apart from those it says to leave alone.
func filesIn(blocks []md.Block) []string {
	var files []string
	for _, b := range blocks {
		if b.Kind == md.Code {
			continue
		}
		from := len(files)
		for _, span := range md.Spans(b.Text) {
			if file, ok := asFile(span.Code); ok && !strings.Contains(file, " ") && !isOwnDocument(file) {
				files = append(files, file)
			}
		}
		for word := range strings.FieldsFuncSeq(md.Prose(b.Text), isSeparator) {
			// A bare name with a capital is more often a product, as Node.js is.
			if !strings.Contains(word, ".") || strings.Contains(word, "`") || word[0] < 'a' && !strings.Contains(word, "/") {
				continue
			}
			if file, ok := asFile(word); ok && !isOwnDocument(file) {
				files = append(files, file)
			}
		}
		if len(files) > from && isSpared(b.Text) {
			files = files[:from]
		}
	}
	return files
}

func isSeparator(r rune) bool {
	return r == ' ' || r == '\n' || r == ',' || r == ';' || r == '(' || r == ')' || r == '|' || r == '*'
}

func isSpared(text string) bool {
	return strings.Contains(text, "PRESERVE") || md.Says(text, "not modify", "not touch", "not edit", "not change", "don't touch", "don't edit",
		"no change", "untouched", "out of scope", "out-of-scope", "무수정", "무접촉")
}

// asFile cleans a path inside the project, and reports whether it has the look of a file.
func asFile(word string) (string, bool) {
	word, _, _ = strings.Cut(strings.TrimRight(word, ".:"), ":")
	if word == "" || len(word) > 300 || strings.ContainsAny(word, "<>$|\"'") || strings.ContainsAny(word[:1], "/~") || strings.Contains(word, "..") {
		return "", false
	}
	file := path.Clean(strings.ReplaceAll(word, `\`, "/"))
	extension := strings.TrimPrefix(path.Ext(file), ".")
	known := extension != "" && strings.Contains(extensions, " "+extension+" ") && !strings.HasPrefix(path.Base(file), "."+extension)
	if strings.HasSuffix(word, "/") {
		file += "/"
	}
	return file, (known || slices.Contains([]string{"Makefile", "Dockerfile", ".gitignore"}, path.Base(file))) &&
		!strings.ContainsAny(file, "*{(=") && !strings.HasPrefix(file, "github.com/") && !strings.HasPrefix(file, "_") && strings.Count(file, " ") < 2
}

const extensions = " go mod sum py pyi js jsx mjs cjs ts tsx vue svelte rs java kt kts scala swift c h cc cpp hpp cs rb php ex exs dart lua sh bash ps1" +
	" sql proto graphql prisma tf md mdx rst txt html css scss json jsonl yaml yml toml ini cfg conf xml csv lock tmpl templ svg png golden "

// isOwnDocument reports whether file is part of a SPEC, which no author writes.
func isOwnDocument(file string) bool {
	return strings.HasPrefix(file, spec.Home+"/") || strings.HasPrefix(file, ".moai/reports/") || strings.HasPrefix(file, "specs/") && path.Ext(file) == ".md" ||
		slices.Contains([]string{"spec.md", "plan.md", "acceptance.md", "progress.md", "research.md", "design.md", "tasks.md", "requirements.md"}, file)
}
