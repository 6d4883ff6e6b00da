// Package show puts a sight into words, trees and graphs. It is pure: the time is
// the sight's, and the terminal is a [Style].
//
// Every string from an object goes through output.Printable before it is
// coloured, so the only escape codes in what is returned are this package's own.
package show

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"brood.dev/brood/cmd/internal/output"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/inspect"
)

// Style is what the reader's terminal can take. The zero value suits a file.
type Style struct {
	Colour bool
	// Width is the number of columns, or 0 for no limit.
	Width int
}

// Codes of Select Graphic Rendition.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

var stateColours = map[v1alpha1.State]string{
	v1alpha1.StateReady: green, v1alpha1.StateSucceeded: green, v1alpha1.StateRunning: cyan,
	v1alpha1.StatePending: yellow, v1alpha1.StateSuspended: yellow, v1alpha1.StateUnknown: yellow,
	v1alpha1.StateDegraded: red, v1alpha1.StateFailed: red, v1alpha1.StateAborted: red,
	inspect.StateSkipped: faint,
}

func (s Style) paint(code, text string) string {
	if text = output.Printable(text); !s.Colour || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s Style) state(state v1alpha1.State) string {
	return s.paint(stateColours[state], string(state))
}

// wrap breaks text between words, and indents each line.
func (s Style) wrap(indent, text string) string {
	var out strings.Builder
	for rest := strings.Join(strings.Fields(output.Printable(text)), " "); ; {
		line := rest
		if rest = ""; s.Width > 0 {
			line, rest = breakLine(line, s.Width-cells(indent), false)
		}
		if out.WriteString(indent + line + "\n"); rest == "" {
			return out.String()
		}
	}
}

// breakLine returns the words of text that fit the room, and the rest. A first
// word that is too long is split if it may be, and else taken whole.
func breakLine(text string, room int, split bool) (line, rest string) {
	if room = max(room, 1); cells(text) <= room {
		return text, ""
	}
	at := strings.LastIndex(string([]rune(text)[:room+1]), " ")
	switch {
	case at > 0:
	case split:
		at = len(string([]rune(text)[:room]))
	default:
		at = strings.Index(text[1:]+" ", " ") + 1
	}
	return text[:at], strings.TrimLeft(text[at:], " ")
}

// cells takes every character for one cell. Only messages can hold wider ones,
// and they end their lines.
func cells(text string) int { return len([]rune(text)) }

func span(from, to time.Time) string { return duration.HumanDuration(max(to.Sub(from), 0)) }

// at gives a time to come both ways.
func at(t, now time.Time) string {
	return fmt.Sprintf("in %s, at %s", span(now, t.Add(time.Second-1)), clock(t, now))
}

func clock(t, now time.Time) string { return t.In(now.Location()).Format("2006-01-02 15:04:05 MST") }

func join(parts ...string) string {
	var said []string
	for _, part := range parts {
		if part != "" {
			said = append(said, part)
		}
	}
	return strings.Join(said, ": ")
}

// list names the first few, as in "a, b and 3 more".
func list(names []string, most int) string {
	switch last := len(names) - 1; {
	case last <= 0:
		return strings.Join(names, "")
	case last > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	default:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

// nameOf gives a step its declared name, and names a namespace other than home.
func nameOf(n *inspect.Node, home string) string {
	switch {
	case n.Step != nil:
		return n.Step.String()
	case n.Namespace != home && n.Namespace != "":
		return n.String() + " in " + n.Namespace
	}
	return n.String()
}
