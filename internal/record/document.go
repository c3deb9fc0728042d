package record

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// document is a Markdown file of the user's, to which lines are added while
// every other byte stays. A Markdown library would read it, but could not
// write it back unchanged.
type document struct {
	encoding encoding.Encoding
	bom      string
	// eol ends new lines as the file's first line ends.
	eol   string
	lines []line
}

type line struct {
	text, eol string
	// literal is set within front matter, a code fence or a comment, where
	// nothing is a heading or a fold line.
	literal bool
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

func parseDocument(data []byte) (*document, error) {
	d := &document{encoding: encoding.Nop, eol: "\n"}
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) {
		d.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	} else if bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		d.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	source, err := d.encoding.NewDecoder().String(string(data))
	if err != nil {
		return nil, err
	}
	if rest, ok := strings.CutPrefix(source, "\uFEFF"); ok {
		d.bom, source = "\uFEFF", rest
	}
	d.lines = make([]line, 0, strings.Count(source, "\n")+1)
	for whole := range strings.Lines(source) {
		text := strings.TrimRight(whole, "\r\n")
		d.lines = append(d.lines, line{text: text, eol: whole[len(text):]})
	}
	if len(d.lines) > 0 && d.lines[0].eol == "\r\n" {
		d.eol = "\r\n"
	}
	d.markLiterals()
	return d, nil
}

func (d *document) bytes() ([]byte, error) {
	b := bytes.NewBufferString(d.bom)
	for _, l := range d.lines {
		b.WriteString(l.text)
		b.WriteString(l.eol)
	}
	return d.encoding.NewEncoder().Bytes(b.Bytes())
}

// frontMatter returns the number of lines of YAML at the top, fences included.
func (d *document) frontMatter() int {
	first := slices.IndexFunc(d.lines, func(l line) bool { return !l.blank() })
	isFence := func(l line) bool { return strings.TrimSpace(l.text) == "---" }
	if first < 0 || !isFence(d.lines[first]) {
		return 0
	}
	// A rule at the top of a page is followed by a blank line or a heading.
	last := slices.IndexFunc(d.lines[first+1:], isFence)
	if last < 0 || !strings.Contains(d.lines[first+1].text, ":") && !strings.HasPrefix(d.lines[first+1].text, "# ") {
		return 0
	}
	return first + last + 2
}

// markLiterals ignores a block that is never closed. Whatever is appended
// would fall inside it, be missed the next time, and so be doubled.
func (d *document) markLiterals() {
	body := d.frontMatter()
	for i := range body {
		d.lines[i].literal = true
	}
	unclosed := map[string]bool{}
	for i := body; i < len(d.lines); i++ {
		opener := blockOpener(d.lines[i].text)
		if opener == "" || unclosed[opener] {
			continue
		}
		length := slices.IndexFunc(d.lines[i+1:], func(l line) bool { return closes(opener, l.text) })
		if length < 0 {
			unclosed[opener] = true
			continue
		}
		end := i + length + 1
		for j := i; j <= end; j++ {
			d.lines[j].literal = true
		}
		i = end
	}
}

// blockOpener returns the fence or comment mark with which text opens a block.
func blockOpener(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<!--") && !strings.Contains(text, "-->") {
		return "<!--"
	}
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

func closes(opener, text string) bool {
	if opener == "<!--" {
		return strings.Contains(text, "-->")
	}
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, opener) && strings.Trim(text, opener[:1]) == ""
}

// heading returns a heading's title in lower case and single spaces.
func (l line) heading() (title string, ok bool) {
	rest := strings.TrimLeft(strings.TrimLeft(l.text, " "), "#")
	if l.literal || !strings.HasPrefix(strings.TrimLeft(l.text, " "), "#") || rest != "" && rest[0] != ' ' && rest[0] != '\t' {
		return "", false
	}
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(rest, "*", "")), " ")), true
}

// section is a part of progress.md that the lead writes in.
type section struct {
	// title is the heading that is added when the file has none.
	title string
	// titles recognise the heading, the surest way first.
	titles []func(title string) bool
}

// find returns the line of s's heading and of the heading after it, and adds
// the section at the end if it is absent.
func (d *document) find(s section) (start, end int) {
	for _, recognise := range s.titles {
		start = slices.IndexFunc(d.lines, func(l line) bool {
			title, ok := l.heading()
			return ok && recognise(title)
		})
		if start < 0 {
			continue
		}
		for end = start + 1; end < len(d.lines); end++ {
			if _, ok := d.lines[end].heading(); ok {
				break
			}
		}
		return start, end
	}
	d.insertParagraph(len(d.lines), "## "+s.title)
	return len(d.lines) - 1, len(d.lines)
}

// replace puts texts in place of the lines from..to.
func (d *document) replace(from, to int, texts ...string) {
	if from > 0 && !strings.HasSuffix(d.lines[from-1].eol, "\n") {
		d.lines[from-1].eol += d.eol
	}
	added := make([]line, len(texts))
	for i, text := range texts {
		added[i] = line{text: text, eol: d.eol}
	}
	d.lines = slices.Replace(d.lines, from, to, added...)
}

// insertParagraph adds texts with a blank line on each side, so that they
// join no table or list, and no rule turns them into a heading.
func (d *document) insertParagraph(at int, texts ...string) {
	if at > 0 && !d.lines[at-1].blank() {
		texts = slices.Insert(texts, 0, "")
	}
	if at < len(d.lines) && !d.lines[at].blank() {
		texts = append(texts, "")
	}
	d.replace(at, at, texts...)
}
