package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const opener = "${="

// A segment is literal text, or the source of one expression.
type segment struct {
	text         string
	isExpression bool
}

// scan splits s at its expressions. "$${=" stands for the text "${=".
func scan(s string) ([]segment, error) {
	var segments []segment
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			segments = append(segments, segment{text: literal.String()})
			literal.Reset()
		}
	}
	for rest := s; ; {
		before, after, found := strings.Cut(rest, opener)
		if escaped, ok := strings.CutSuffix(before, "$"); ok && found {
			literal.WriteString(escaped + opener)
			rest = after
			continue
		}
		literal.WriteString(before)
		flush()
		if !found {
			return segments, nil
		}
		end := closingBrace(after)
		if end < 0 {
			at := utf8.RuneCountInString(s[:len(s)-len(after)-len(opener)]) + 1
			return nil, fmt.Errorf(`the "${=" at character %d is not closed; check its braces and quotes, or write "$${=" for the text itself`, at)
		}
		segments = append(segments, segment{text: strings.TrimSpace(after[:end]), isExpression: true})
		rest = after[end+1:]
	}
}

// closingBrace finds the brace that ends an expression, or returns -1.
func closingBrace(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth == 0 {
				return i
			}
			depth--
		case '"', '\'':
			i = endOfString(s, i)
		case '/':
			if strings.HasPrefix(s[i:], "//") {
				comment, _, _ := strings.Cut(s[i:], "\n")
				i += len(comment)
			}
		}
	}
	return -1
}

// endOfString returns the index of the last quote of the CEL string that opens
// at start, or len(s).
func endOfString(s string, start int) int {
	quote := s[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s[start:], triple) {
		quote = triple
	}
	raw := start > 0 && (s[start-1] == 'r' || s[start-1] == 'R')
	for i := start + len(quote); i < len(s); i++ {
		if strings.HasPrefix(s[i:], quote) {
			return i + len(quote) - 1
		}
		if s[i] == '\\' && !raw {
			i++
		}
	}
	return len(s)
}
