package health

import (
	"slices"
	"strings"
)

// words splits CamelCase, snake_case, kebab-case and prose into lower-case
// words. It reads only as much as a message keeps.
func words(text string) []string {
	text = text[:min(len(text), maxMessage)]
	spaced := append(make([]byte, 0, 2*len(text)+2), ' ')
	gap := func() {
		if spaced[len(spaced)-1] != ' ' {
			spaced = append(spaced, ' ')
		}
	}
	for i := range len(text) {
		switch c := text[i]; {
		case isLower(c):
			spaced = append(spaced, c)
		case isUpper(c):
			// The last capital of an acronym starts the next word: TLSError.
			if i > 0 && isLower(text[i-1]) || i+1 < len(text) && isLower(text[i+1]) {
				gap()
			}
			spaced = append(spaced, c-'A'+'a')
		case c != '\'':
			gap()
		}
	}
	gap()
	return strings.Fields(phrases.Replace(string(spaced)))
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// squash spells a name one way: ready-to-use and readyToUse are readytouse.
func squash(name string) string { return strings.Join(words(name), "") }

func anyIn(words []string, members map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return members[word] })
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// toneOf reads a state, a reason or a condition's type. The gravest word sets
// the tone, unless the phrase ends on how an activity turned out, as
// ProvisioningSucceeded does and WaitingForReady does not.
func toneOf(phrase []string) tone {
	gravest, last, negated := neutral, neutral, false
	for i, word := range phrase {
		if negations[word] {
			negated = true
			continue
		}
		last = wordTones[word]
		if word == "running" && i > 0 && works[phrase[i-1]] {
			last = busy
		}
		if negated && (last != neutral || essentials[word] || presences[word]) {
			last, negated = deny(word), false
		}
		gravest = max(gravest, last)
	}
	switch {
	case anyIn(phrase, aims) && gravest > unmet:
		return gravest
	case gravest == busy && (last == good || last == done):
		return good
	case gravest == busy && last == begun:
		return begun
	case negated && gravest <= done:
		return unmet
	}
	return gravest
}

// toneOfType reads a condition's type, in which FailureDomainsReady names no fault.
func toneOfType(name []string) tone {
	if summaries[lastOf(name)] && !anyIn(name, negations) && !anyIn(name, aims) && !anyIn(name, partials) {
		return good
	}
	return toneOf(name)
}

// deny returns the tone of "not word".
func deny(word string) tone {
	switch t := wordTones[word]; {
	case essentials[word]:
		return broken
	case presences[word]:
		return missing
	case t == broken, t == missing:
		return good
	case t == busy, t == paused:
		return neutral
	}
	return unmet
}

// reportsFault reports whether a message tells of an error.
func reportsFault(message string) bool {
	prose := words(message)
	for i, word := range prose {
		if faultsInProse[word] && (i == 0 || !negations[prose[i-1]]) {
			return true
		}
	}
	return false
}
