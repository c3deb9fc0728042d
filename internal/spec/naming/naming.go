// Package naming fills in the user's forms for branch names and commit messages.
package naming

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"lead/internal/spec"
	"lead/internal/text"
)

// Fields are the values of the placeholders. Any but Spec may be empty.
type Fields struct {
	Spec, Title, Milestone, Card string
	// Type is that of Conventional Commits.
	Type string
	// Ticket is a key in a tracker, and Issue the number of an issue.
	Ticket, Issue string
}

// Of returns the fields of a SPEC as a whole.
func Of(s *spec.Spec) Fields {
	ticket, _ := CutTicket(s.Title)
	f := Fields{Spec: s.ID, Title: cmp.Or(s.Title, s.ID), Type: cmp.Or(s.Labels.Type, "feat"), Ticket: cmp.Or(s.Labels.Ticket, ticket)}
	if number := issueNumber().FindStringSubmatch(s.Labels.Issue); number != nil {
		f.Issue = number[1]
	}
	return f
}

var (
	placeholder = text.Pattern(`\{[^{}]*\}`)
	issueNumber = text.Pattern(`(?:^|#|/issues/)([1-9]\d*)$`)
	// ticketPrefix needs the colon or the brackets, since "UTF-8 input" names no ticket.
	ticketPrefix = text.Pattern(`^(?:([A-Z][A-Z0-9]+-\d+):|\[([A-Z][A-Z0-9]+-\d+)\]:?)\s*`)
	// hole matches an empty placeholder with the brackets or the sign that belong to it.
	hole = text.Pattern(`\(#?\x00\)|\[#?\x00\]|#?\x00`)
	// safeInBranch is a little less than git allows, so that a name needs no quotes in a shell.
	safeInBranch = text.Pattern(`^[\pL\pM\pN_/.+-]*$`)
	separators   = text.Pattern(`[-_./]{2,}`)
)

// CutTicket splits "SHOP-12: Cap the cart" or "[SHOP-12] Cap the cart".
func CutTicket(title string) (ticket, rest string) {
	m := ticketPrefix().FindStringSubmatch(title)
	if m == nil {
		return "", title
	}
	return m[1] + m[2], title[len(m[0]):]
}

// value returns what a placeholder of the form stands for.
func (f Fields) value(form, name string) (string, bool) {
	title := f.Title
	if ticket, rest := CutTicket(title); ticket == f.Ticket && strings.Contains(form, "{ticket}") {
		title = rest
	}
	switch name {
	case "{spec}":
		return f.Spec, true
	case "{title}":
		return title, true
	case "{lower_title}":
		return lowerFirst(title), true
	case "{slug}":
		return slug(strings.ToLower(title)), true
	case "{type}":
		return f.Type, true
	case "{ticket}":
		return f.Ticket, true
	case "{issue}":
		return f.Issue, true
	case "{milestone}":
		return f.Milestone, true
	case "{card}":
		return f.Card, true
	default:
		return "", false
	}
}

// lowerFirst leaves a word such as "CSV" or "GitHub" as it is.
func lowerFirst(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if rest, _, _ := strings.Cut(s[size:], " "); s == "" || strings.ContainsFunc(rest, unicode.IsUpper) {
		return s
	}
	return string(unicode.ToLower(first)) + s[size:]
}

// slug joins the first words of s with hyphens.
func slug(s string) string {
	const most = 40
	var joined string
	for word := range strings.FieldsFuncSeq(norm.NFC.String(s), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }) {
		if joined != "" && utf8.RuneCountInString(joined+word) >= most {
			break
		}
		joined += "-" + word
	}
	runes := []rune(strings.TrimPrefix(joined, "-"))
	return string(runes[:min(len(runes), most)])
}

// Commit is the form of a commit message: a subject, and perhaps trailers on further lines.
type Commit string

// Check says what is wrong with the form.
func (c Commit) Check() error {
	return onlyKnown(string(c), "{type}", "{title}", "{lower_title}", "{slug}", "{spec}", "{milestone}", "{ticket}", "{issue}", "{card}")
}

// Fill returns the subject and the trailers. An empty placeholder takes its
// brackets with it, and a trailer that has one is left out.
func (c Commit) Fill(f Fields) (subject string, trailers []string) {
	form := strings.TrimSpace(string(c))
	lines := strings.Split(placeholder().ReplaceAllStringFunc(form, func(name string) string {
		value, _ := f.value(form, name)
		return cmp.Or(text.Line(value, 100), "\x00")
	}), "\n")
	subject = strings.Join(strings.Fields(hole().ReplaceAllString(lines[0], "")), " ")
	if strings.Contains(lines[0], "\x00") {
		subject = strings.Trim(strings.NewReplacer(" )", ")", "( ", "(", " :", ":").Replace(subject), " :-|/")
	}
	for _, line := range lines[1:] {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "\x00") {
			trailers = append(trailers, line)
		}
	}
	return cmp.Or(subject, f.Spec), trailers
}

// Branch is the form of the name under which a run's branch is pushed.
type Branch string

// Check says what is wrong with the form.
func (b Branch) Check() error {
	form := string(b)
	if err := onlyKnown(form, "{type}", "{slug}", "{spec}", "{ticket}", "{issue}"); err != nil || form == "" {
		return err
	}
	sample := placeholder().ReplaceAllString(form, "x")
	switch {
	case !placeholder().MatchString(strings.ReplaceAll(form, "{type}", "")):
		return fmt.Errorf("would give every SPEC the same branch, since it has none of {spec}, {slug}, {ticket} and {issue}")
	case !safeInBranch().MatchString(sample), strings.HasPrefix(sample, "refs/"), strings.Contains(sample+"/", ".lock/"):
		return fmt.Errorf("cannot be %q, which is no short name of a branch", form)
	default:
		return nil
	}
}

// Fill returns the branch's name. If the SPEC has nothing for any placeholder
// that would tell it from others, its id stands in for them.
func (b Branch) Fill(f Fields) string {
	form := string(b)
	distinct := slices.ContainsFunc(placeholder().FindAllString(form, -1), func(name string) bool {
		value, _ := f.value(form, name)
		return name != "{type}" && slug(value) != ""
	})
	name := placeholder().ReplaceAllStringFunc(form, func(name string) string {
		value, _ := f.value(form, name)
		if name == "{spec}" || !distinct && name != "{type}" {
			distinct = true
			return f.Spec
		}
		return slug(value)
	})
	name = separators().ReplaceAllStringFunc(name, func(run string) string {
		if strings.Contains(run, "/") {
			return "/"
		}
		return run[:1]
	})
	return strings.Trim(name, "-_./")
}

func onlyKnown(form string, known ...string) error {
	for _, name := range placeholder().FindAllString(form, -1) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("has %s, which is none of %s", name, strings.Join(known, ", "))
		}
	}
	if strings.ContainsAny(placeholder().ReplaceAllString(form, ""), "{}") {
		return fmt.Errorf("has a brace that belongs to no placeholder")
	}
	return nil
}
