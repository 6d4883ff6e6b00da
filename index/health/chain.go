package health

import (
	"math"
	"regexp"
	"strings"
)

// link matches one step on the way to a cause: an object, and the reason that
// only says that it is a parent.
var link = regexp.MustCompile(`^(?:[A-Z]\w*/\S+: (?:Parent[A-Z]\w*: )?|…: )`)

// ClipChain is [Clip] for a message that leads through objects to a cause, as in
// "Deployment/a: Pod/b: Unschedulable: no node". It drops objects from the middle
// and then from the ends. A cause that is too long by itself loses its middle.
func ClipChain(message string) string {
	cause := clip(message, math.MaxInt)
	if len(cause) <= maxMessage {
		return cause
	}
	var links []string
	for next := link.FindString(cause); next != ""; next = link.FindString(cause) {
		if cause = cause[len(next):]; !strings.HasPrefix(next, ellipsis) {
			links = append(links, next)
		}
	}
	if n := len(links); n > 0 {
		const gap = ellipsis + ": "
		for _, way := range []string{links[0] + gap + links[n-1], links[0] + gap, gap} {
			if len(way)+len(cause) <= maxMessage {
				return way + cause
			}
		}
	}
	if len(cause) <= maxMessage {
		return strings.Clone(cause)
	}
	const head = 160
	const tail = maxMessage - head - len(ellipsis)
	return strings.ToValidUTF8(cause[:head], "") + ellipsis + strings.ToValidUTF8(cause[len(cause)-tail:], "")
}

// ClipReason is [Clip] for a reason, which has at most 128 bytes.
func ClipReason(reason string) string { return clip(reason, maxReason) }
