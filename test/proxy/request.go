package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/fields"
)

// Request describes one request in Kubernetes' terms.
type Request struct {
	Time time.Time
	// Verb is get, list, watch, create, update, patch, delete or
	// deletecollection. A streamed list is a watch.
	Verb string
	// Resource is a plural name. It is empty for discovery and other plain paths.
	Group, Resource, Subresource string
	// Name is empty for a create, and for a collection unless its field selector gives one.
	Namespace, Name string
	URL             *url.URL
	// Accept is the header that says in which form the client wants the answer.
	Accept string
	Body   []byte
	// Code is the response's HTTP status, and 0 until there is one.
	Code int
}

func (r Request) String() string {
	return fmt.Sprintf("%s %s %s (%d)", r.Time.Format("15:04:05.000"), r.Verb, r.URL.Path, r.Code)
}

func describe(req *http.Request, body []byte) Request {
	r := Request{Time: time.Now(), URL: req.URL, Accept: req.Header.Get("Accept"), Body: body}
	parts := strings.Split(strings.Trim(req.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		r.Group, parts = parts[1], parts[3:]
	default:
		parts = nil
	}
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		r.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "", "")
	r.Resource, r.Name, r.Subresource = parts[0], parts[1], parts[2]
	r.Verb = verb(req, r.Resource != "" && r.Name == "")
	if selector, err := fields.ParseSelector(req.URL.Query().Get("fieldSelector")); err == nil && r.Name == "" {
		r.Name, _ = selector.RequiresExactMatch("metadata.name")
	}
	return r
}

func verb(req *http.Request, collection bool) string {
	switch watch := req.URL.Query().Get("watch"); {
	case req.Method == http.MethodPost:
		return "create"
	case req.Method == http.MethodPut:
		return "update"
	case req.Method == http.MethodDelete && collection:
		return "deletecollection"
	case req.Method == http.MethodGet && (watch == "true" || watch == "1"):
		return "watch"
	case req.Method == http.MethodGet && collection:
		return "list"
	}
	return strings.ToLower(req.Method)
}

// A Matcher picks requests. Any function of this type will do.
type Matcher func(Request) bool

// All matches every request.
func All(Request) bool { return true }

// Writes matches requests that change objects.
func Writes(r Request) bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
}

// StatusWrites matches writes to a status subresource.
func StatusWrites(r Request) bool { return Writes(r) && r.Subresource == "status" }

// ReadsOne matches the live read of one object, by get or by a list that selects its name.
func ReadsOne(r Request) bool { return r.Name != "" && (r.Verb == "get" || r.Verb == "list") }

// StreamedLists matches watches that begin with every existing object.
func StreamedLists(r Request) bool {
	return r.Verb == "watch" && r.URL.Query().Get("sendInitialEvents") == "true"
}

// Verb matches any of the verbs.
func Verb(verbs ...string) Matcher {
	return func(r Request) bool { return slices.Contains(verbs, r.Verb) }
}

// Resource matches any of the plural names, such as "pods", in any group.
func Resource(resources ...string) Matcher {
	return func(r Request) bool { return slices.Contains(resources, r.Resource) }
}

// Group matches any of the API groups, of which the core one is "".
func Group(groups ...string) Matcher {
	return func(r Request) bool { return slices.Contains(groups, r.Group) }
}

// Name matches requests for the named object.
func Name(name string) Matcher {
	return func(r Request) bool { return r.Name == name }
}

// And matches what all the matchers match.
func And(matchers ...Matcher) Matcher {
	return func(r Request) bool {
		return !slices.ContainsFunc(matchers, func(m Matcher) bool { return !m(r) })
	}
}

// First matches the first n requests that m matches, and then no more. It serves one rule only.
func First(n int64, m Matcher) Matcher {
	var seen atomic.Int64
	return func(r Request) bool { return m(r) && seen.Add(1) <= n }
}
