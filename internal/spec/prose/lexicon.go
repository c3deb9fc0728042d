package prose

import (
	"strings"
	"sync"

	"lead/internal/check"
)

const maxPhraseBytes = 26

// lexicon holds every word of which an expectation can be made. One word from
// outside it, and the clause is left to a reader.
var lexicon = sync.OnceValue(func() map[string]token {
	words := map[string]token{}
	add := func(t token, phrases string) {
		for phrase := range strings.SplitSeq(phrases, "|") {
			words[phrase] = t
		}
	}
	for c, phrases := range map[class]string{
		filler: "*|:|[|]|i.e.|final|the|a|an|it|its|is|are|be|been|was run|is run|is invoked|is executed|are run|are executed|runs|across|full|whole|entire|stays|stay|completes|produces|produce|has|have|must|shall|should|will|still|now|then|to|of|with|that|which|" +
			"expect|expects|expected|expecting|expectation|want|verify|confirm|ensure|result|command|value|count|number|code|status|remain|remains|remaining|again|" +
			"target|after|post-fix|pass criterion|pass criteria|pass condition|test|tests|suite|subtests|package|packages|build|builds|string|text|message|any|integer|commands|grep|matching|listed|\\|" +
			"은|는|이|가|을|를|로|으로|의|도|다|이다|임|함|됨|된다|한다|하다|해야|되어야|이어야|여야|어야|야|하지|되지|합니다|입니다|됩니다|것|기대|기대값|기대치|예상|결과|코드|값|수|개수|명령|테스트|빌드|목표|문자열|확인|에|에서|아무것도|실행|시|하면|했을|때|정수|스위트|유지|상태",
		separator: ",|;|.|\n|<br>|<br/>|and|&&|&|+|/|·|및|그리고|이고|이며|하고|하며|되고",
		arrow:     "→|->|=>|⇒|-->|⟶",
		percent:   "%|percent",
		hitWord: "match|matches|matched|matching line|matching lines|hit|hits|occurrence|occurrences|results|reference|references|entry|entries|times|" +
			"건|개|회|매치|매칭|일치|히트",
		lineWord:    "line|lines|row|rows|줄|행|라인",
		fileWord:    "file|files|path|paths|파일",
		problemWord: "error|errors|warning|warnings|issue|issues|finding|findings|failure|failures|violation|violations|diagnostics|regressions|races|data races|race conditions|오류|에러|경고|위반|회귀",
		diffWord:    "diff|diffs|difference|differences|change|changes|차이|변경",
		exitWord:    "exit|exits|exited|exiting|exitcode|exit-code|exit_code|return code|returncode|rc|$?|종료",
		nonZero:     "non-zero|nonzero|non zero|non-0|비정상",
		negation:    "no|not|never|아니다|아닌|아님|아니어야|without|does not|doesn't|do not|없음|없다|없어야|없이|없고|없|않음|않는다|않아야|미|무",
		emptyWord:   "empty|nothing|none|silent|blank|빈|공백|비어",
		sameWord:    "identical|byte-identical|unchanged|동일",
		presentWord: "exists|exist|present|found|detected|find|finds|non-empty|nonempty|존재|있음|있다|있어야|발견",
		absentWord:  "absent|gone|removed|deleted|부재",
		successWord: "true|pass|passes|passed|passing|ok|green|succeed|succeeds|success|successful|successfully|clean|cleanly|compiles|✓|✅|통과|성공|정상|그린",
		failureWord: "fail|fails|is refused|is rejected|실패",
		containWord: "contains|contain|containing|includes|include|including|lists|mentions|포함",
		printWord:   "output|outputs|print|prints|printed|printing|stdout|stderr|on stdout|on stderr|in the output|in its output|emits|emit|show|shows|reports|report|yields|displays|출력|표시",
		returnWord:  "return|returns|returned|gives|반환|리턴",
		eachWord:    "each|every|all|both|for each|in each|per file|for both|in both|for all|각|각각|양쪽|모두|전부|모든|전체",
		totalWord:   "total|in total|combined|overall|총|합계",
		coverWord:   "coverage|statement coverage|커버리지",
		beforeWord:  "baseline|currently|today|before|was|previously|pre-fix|pre-change|현재|기존|이전|베이스라인|기준선",
	} {
		add(token{class: c}, phrases)
	}
	for op, phrases := range map[check.Op]string{
		check.Equal:    "==|=|exactly|equal|equals|equals exactly|equal to|정확히",
		check.NotEqual: "!=|≠",
		check.AtLeast:  ">=|≥|&gt;=|at least|no fewer than|no less than|minimum|min|greater than or equal to|최소|적어도",
		check.AtMost:   "<=|≤|&lt;=|at most|no more than|up to|maximum|max|less than or equal to|최대",
		check.Above:    ">|more than|greater than|above|over|exceeds",
		check.Below:    "<|less than|fewer than|below|under",
	} {
		add(token{class: prefixOp, op: op}, phrases)
	}
	for op, phrases := range map[check.Op]string{
		check.AtLeast: "or more|or greater|or higher|or above|이상",
		check.AtMost:  "or fewer|or less|or lower|or below|이하|이내",
		check.Above:   "초과",
		check.Below:   "미만",
	} {
		add(token{class: postfixOp, op: op}, phrases)
	}
	for n, phrases := range []string{"zero", "one|once|single|하나", "two|twice", "three", "four", "five", "six", "seven", "eight", "nine", "ten"} {
		add(token{class: numeral, value: float64(n)}, phrases)
	}
	return words
})

// hedges are the words by which prose makes the rest of an expectation conditional.
const hedges = "or unless except excluding excluded exempt if when otherwise apart aside besides other allowing allowed allow allows tolerated acceptable " +
	"ignoring but only may mutation mutant revert reverted before initially until 또는 혹은 제외 제외하고 허용 경우 외 이면 단 아니면"

// conditions are the words by which prose may excuse a failed test.
const conditions = "if or unless skipped"

// demands are the words by which an aside asks for something more.
const demands = "must shall should each per least most exactly also plus verify confirm check inspect review manual manually ensure " +
	"shows show showing contains containing prints including includes naming 각 각각 이상 이하 확인 포함 수동 정확히"

// locators are the words by which an aside says where or how a match must appear.
const locators = "with within inside in at near under before after"
