package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A byte-order mark starts any line where saved files were joined end to end.
var lineEnds = strings.NewReplacer("\r\n\ufeff", "\n", "\n\ufeff", "\n", "\r\n", "\n", "\r", "\n")

// decode returns data as UTF-8 with plain line feeds.
func decode(data []byte) (string, error) {
	if wide := wideEncoding(data); wide != nil {
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	text := lineEnds.Replace(strings.TrimLeft(mendLegacyBytes(data), "\ufeff"))
	// DOS tools end a file with Ctrl-Z.
	return strings.TrimRight(text, "\x1a"), nil
}

// wideEncoding recognises UTF-16 and UTF-32 by their byte-order mark or, as the
// YAML specification does, by the zero bytes of a first character in ASCII.
func wideEncoding(data []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case len(data) < 2:
		return nil
	case starts("\x00\x00\xfe\xff"), starts("\x00\x00\x00"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe\x00\x00"), bytes.HasPrefix(data[1:], []byte{0, 0, 0}):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\xfe\xff"), data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case starts("\xff\xfe"), data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}

// mendLegacyBytes reads what is not UTF-8 as Windows-1252, which Windows
// PowerShell's Set-Content writes in the West.
func mendLegacyBytes(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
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
