package declare

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// CronJobs and StatefulSets can have no longer name, and it leaves room for
	// the number of any try.
	maxGeneratedName = 52
	nameDigestLength = 8
	idLength         = 16
	// Of an item's JSON in a history.
	maxItemBytes = 64
)

// Key identifies an instance within its parent.
type Key struct {
	Child string
	// Item is the item as text, of bounded length.
	Item string
}

// String returns the form "child" or "child[item]".
func (k Key) String() string {
	if k.Item == "" {
		return k.Child
	}
	return k.Child + "[" + k.Item + "]"
}

// ID returns the value of the instance label, given the first parent's UID.
func (k Key) ID(seed types.UID) string {
	return digest(idLength, string(seed), k.Child, k.Item)
}

// itemText keeps short items readable. A number and its string are one item.
func itemText(item any) string {
	text := asText(item)
	if encodedLength(text) <= maxItemBytes {
		return text
	}
	head := []rune(fmt.Sprintf("%.*s", maxItemBytes, text))
	for encodedLength(string(head)) > maxItemBytes-idLength-1 {
		head = head[:len(head)-1]
	}
	return string(head) + "~" + digest(idLength, text)
}

func asText(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	raw, _ := json.Marshal(value) // JSON-like values always encode, with their keys in order
	return string(raw)
}

func encodedLength(s string) int {
	raw, _ := json.Marshal(s)
	return len(raw) - len(`""`)
}

var lowerBase32 = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// digest keeps its parts apart, so that a-b and c differ from a and b-c.
func digest(length int, parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(strconv.Itoa(len(part)) + ":" + part))
	}
	return lowerBase32.EncodeToString(hash.Sum(nil))[:length]
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// generatedName is readable words and a digest of identity. The longest word is
// cut first, and the name starts with a letter, as a Service's must.
func generatedName(identity string, words ...string) string {
	var slugs []string
	for _, word := range words {
		if slug := strings.Trim(notInName.ReplaceAllString(strings.ToLower(word), "-"), "-"); slug != "" {
			slugs = append(slugs, slug)
		}
	}
	if len(slugs) == 0 || slugs[0][0] <= '9' {
		slugs = append([]string{"x"}, slugs...)
	}
	for limit := maxGeneratedName; ; limit-- {
		for i, slug := range slugs {
			slugs[i] = strings.TrimRight(slug[:min(len(slug), limit)], "-")
		}
		if name := strings.Join(slugs, "-"); len(name)+1+nameDigestLength <= maxGeneratedName {
			return name + "-" + digest(nameDigestLength, append(words, identity)...)
		}
	}
}

// tryName numbers every try after the first, within the 63 characters that a
// Job's name may have. A name that a template gives gets a digest too, or the
// second try of "db" would take the name of "db-2".
func tryName(first string, named bool, try int32) string {
	if try <= 1 {
		return first
	}
	suffix := "-" + strconv.Itoa(int(try))
	if room := validation.DNS1123LabelMaxLength - len(suffix); named || len(first) > room {
		first = strings.TrimRight(first[:min(len(first), room-1-nameDigestLength)], "-.") + "-" + digest(nameDigestLength, first)
	}
	return first + suffix
}

// HistoryName returns the name of a parent's RunHistory. A successor of the same
// name has another, so it never meets results that are not its own.
func HistoryName(parent string, uid types.UID) string {
	return generatedName(string(uid), parent)
}

// HistoryPrefix returns how the names of the histories of all parents of one name start.
func HistoryPrefix(parent string) string {
	name := HistoryName(parent, "")
	return name[:len(name)-nameDigestLength]
}

// SpecDigest identifies all of an object but its metadata and status.
func SpecDigest(object map[string]any) string {
	spec := maps.Clone(object)
	for _, field := range []string{"apiVersion", "metadata", "status"} {
		delete(spec, field)
	}
	return digest(idLength, asText(spec))
}

// LabelValue returns what a parent's children hold in the parent label.
func LabelValue(name string, uid types.UID) string {
	if len(validation.IsValidLabelValue(name)) > 0 {
		return string(uid)
	}
	return name
}
