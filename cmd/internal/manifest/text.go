package manifest

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A byte-order mark starts any line where saved files were joined end to end.
var lineEnds = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// decode returns data as text with plain line feeds. As for kubectl, it is UTF-8
// unless a byte-order mark says UTF-16. Bytes that are not valid are kept, so
// that the document which holds them can be named.
func decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// DOS tools end a file with Ctrl-Z.
	return strings.Trim(lineEnds.Replace(string(data)), "\ufeff\x1a"), err
}

// section is a stretch of a file.
type section struct {
	text string
	line int // of the first character
}

// from returns the section without its first n bytes.
func (s section) from(n int) section {
	return section{s.text[n:], s.line + strings.Count(s.text[:n], "\n")}
}

// trimmed returns the section from its first character that is neither white
// space nor in a comment.
func (s section) trimmed() section {
	rest := strings.TrimLeft(s.text, " \t\n")
	for strings.HasPrefix(rest, "#") {
		_, rest, _ = strings.Cut(rest, "\n")
		rest = strings.TrimLeft(rest, " \t\n")
	}
	return s.from(len(s.text) - len(rest))
}

// split cuts text at YAML's document markers. A parser cannot go on after an
// error, so each document gets its own.
func split(text string) []section {
	var sections []section
	start, startLine, offset, number := 0, 1, 0, 1
	for line := range strings.Lines(text) {
		if n := markerLength(line); n > 0 {
			sections = append(sections, section{text[start:offset], startLine})
			start, startLine = offset+n, number
		}
		offset += len(line)
		number++
	}
	return append(sections, section{text[start:], startLine})
}

func markerLength(line string) int {
	if strings.HasPrefix(line, "%YAML ") {
		return len(strings.TrimSuffix(line, "\n"))
	}
	if (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || strings.ContainsRune(" \t\n#", rune(line[3]))) {
		return 3
	}
	return 0
}
