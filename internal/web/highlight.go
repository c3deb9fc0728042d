package web

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"lead/internal/text"
)

// Highlighting knows comments, strings, numbers and keywords, by family of language.
// The libraries that know more register their languages when the program starts,
// which would slow every command.

const (
	slashComment = `//.*|/\*(?s:.*?)\*/`
	hashComment  = `(?:^|[ \t])#.*`
	doubleQuoted = `"(?:\\.|[^"\\\n])*"`
	singleQuoted = `'(?:\\.|[^'\\\n])*'`
	character    = `'(?:\\[^'\n]+|\\'|[^'\\\n])'`
	tripleQuoted = `"""(?s:.*?)"""|'''(?s:.*?)'''`
	backQuoted   = "`[^`]*`"

	commonWords = "if else for while do return break continue switch case default true false null import class try catch finally throw new const static void enum"
)

// syntax finds tokens. Its pattern's groups are a comment, a string, a number and a word.
type syntax struct {
	extensions, keywords string
	pattern              func() *regexp.Regexp
}

var syntaxes = sync.OnceValue(func() []syntax {
	family := func(extensions, comment, keywords string, quotes ...string) syntax {
		return syntax{extensions, keywords, text.Pattern(`(?m)(` + comment + `)|(` + strings.Join(quotes, "|") + `)|(\d[\w.]*)|([\pL_][\pL\w]*)`)}
	}
	return []syntax{
		family("go", slashComment, "break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var nil true false iota",
			doubleQuoted, character, backQuoted),
		family("js jsx mjs cjs ts tsx mts cts vue svelte", slashComment, commonWords+" function let var async await export from extends implements interface type typeof instanceof in of this yield undefined delete",
			doubleQuoted, singleQuoted, backQuoted),
		family("rs", slashComment, "as async await break const continue crate dyn else enum false fn for if impl in let loop match mod move mut pub ref return self Self static struct super trait true type unsafe use where while",
			doubleQuoted, character),
		family("c h cc cpp hpp cs java kt kts scala swift dart php zig proto gradle", slashComment,
			commonWords+" public private protected final abstract extends implements interface package this super throws struct typedef namespace using template override fun func function val var let int long char bool boolean double float",
			tripleQuoted, doubleQuoted, character),
		family("py pyi", hashComment, "and as assert async await break class continue def del elif else except False finally for from global if import in is lambda None nonlocal not or pass raise return True try while with yield",
			tripleQuoted, doubleQuoted, singleQuoted),
		family("rb ex exs pl", hashComment, "begin case class def defmodule defp do else elsif end ensure false fn if module my nil require rescue return self sub true unless use when while yield", doubleQuoted, singleQuoted),
		family("sh bash zsh mk makefile dockerfile", hashComment, "if then elif else fi for in while until do done case esac function return local export exit", doubleQuoted, singleQuoted),
		family("yaml yml toml ini cfg tf", hashComment, "true false null", doubleQuoted, singleQuoted),
		family("json jsonc css scss less", `/\*(?s:.*?)\*/`, "true false null", doubleQuoted, singleQuoted),
		family("sql", `--.*`, "SELECT FROM WHERE INSERT INTO VALUES UPDATE SET DELETE CREATE ALTER DROP TABLE INDEX JOIN ON AND OR NOT NULL PRIMARY KEY ORDER GROUP BY", singleQuoted),
		family("html htm xml svg", `<!--(?s:.*?)-->`, "", doubleQuoted),
	}
})

// syntaxOf returns nil for a file that is shown plain.
func syntaxOf(file string) *syntax {
	name := strings.ToLower(path.Base(file))
	extension, all := name[strings.LastIndexByte(name, '.')+1:], syntaxes()
	for i := range all {
		if text.OneOf(extension, all[i].extensions) {
			return &all[i]
		}
	}
	return nil
}

// highlight cuts each line into passages, which together are exactly that line.
func (s *syntax) highlight(lines []string) [][]passage {
	source, shown := strings.Join(lines, "\n"), make([][]passage, 1, len(lines)+1)
	done := 0
	take := func(class string, end int) {
		for i, part := range strings.Split(source[done:end], "\n") {
			if i > 0 {
				shown = append(shown, nil)
			}
			if part != "" {
				shown[len(shown)-1] = append(shown[len(shown)-1], passage{class, part})
			}
		}
		done = end
	}
	if s != nil {
		for _, match := range s.pattern().FindAllStringSubmatchIndex(source, -1) {
			for group, class := range []string{"comment", "string", "literal", "keyword"} {
				if match[2+2*group] >= 0 && (class != "keyword" || text.OneOf(source[match[0]:match[1]], s.keywords)) {
					take("", match[0])
					take(class, match[1])
				}
			}
		}
	}
	take("", len(source))
	return shown
}
