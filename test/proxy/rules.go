package proxy

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type effect int

const (
	fail effect = iota
	cut
	hold
	delay
	stall
	lag
	rewrite
)

// A Rule is a fault in force. Every rule that matches a request applies to it.
type Rule struct {
	effect   effect
	match    Matcher
	code     int
	duration time.Duration
	edit     func(query url.Values)

	hits   atomic.Int64
	lifted chan struct{}
	lift   func()
}

// Lift ends the fault, and lets go of whatever it holds. It may be called twice.
func (r *Rule) Lift() { r.lift() }

// Hits returns how many requests the rule has matched.
func (r *Rule) Hits() int { return int(r.hits.Load()) }

// Fail answers new requests with an HTTP status, and the server never sees
// them. No Retry-After is sent, so client-go does not retry on its own.
// Status 410 tells a watcher that its history is gone.
func (p *Proxy) Fail(m Matcher, code int) *Rule {
	return p.add(&Rule{effect: fail, match: m, code: code})
}

// Cut breaks off requests with no answer: those that are open, such as watches, and new ones.
func (p *Proxy) Cut(m Matcher) *Rule { return p.add(&Rule{effect: cut, match: m}) }

// Hold keeps new requests from the server until the rule is lifted. A held
// write is then delivered even if its sender has died, as on a slow network.
func (p *Proxy) Hold(m Matcher) *Rule { return p.add(&Rule{effect: hold, match: m}) }

// Delay keeps each new request from the server for d.
func (p *Proxy) Delay(m Matcher, d time.Duration) *Rule {
	return p.add(&Rule{effect: delay, match: m, duration: d})
}

// Stall lets requests through but keeps their responses, open watches' events
// included, until the rule is lifted. The server has acted, and the client does not know.
func (p *Proxy) Stall(m Matcher) *Rule { return p.add(&Rule{effect: stall, match: m}) }

// Lag delivers every part of a response d after the server sent it, so that a watch runs behind.
func (p *Proxy) Lag(m Matcher, d time.Duration) *Rule {
	return p.add(&Rule{effect: lag, match: m, duration: d})
}

// Narrow adds a selector to new lists and watches, so that the client sees only
// part of a kind. parameter is "labelSelector" or "fieldSelector".
func (p *Proxy) Narrow(m Matcher, parameter, selector string) *Rule {
	return p.Rewrite(And(Verb("list", "watch"), m), func(query url.Values) {
		query.Set(parameter, strings.TrimPrefix(query.Get(parameter)+","+selector, ","))
	})
}

// Rewrite changes the query of new requests on their way to the server.
func (p *Proxy) Rewrite(m Matcher, edit func(query url.Values)) *Rule {
	return p.add(&Rule{effect: rewrite, match: m, edit: edit})
}

func (p *Proxy) add(r *Rule) *Rule {
	r.lifted = make(chan struct{})
	r.lift = sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.rules = slices.DeleteFunc(p.rules, func(other *Rule) bool { return other == r })
		close(r.lifted)
	})

	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, r)
	if r.effect == cut || r.effect == stall || r.effect == lag {
		for x := range p.open {
			x.consider(r)
		}
	}
	return r
}

// exchange is a request in progress. The proxy's lock guards request and rules.
type exchange struct {
	request *Request
	abort   context.CancelFunc
	rules   []*Rule
}

// consider asks each matcher once about each request, which First relies on.
func (x *exchange) consider(r *Rule) {
	if !r.match(*x.request) {
		return
	}
	r.hits.Add(1)
	x.rules = append(x.rules, r)
	if r.effect == cut {
		x.abort()
	}
}

// wait blocks until the rule lets through what arrived at the given time, or ctx ends.
func (r *Rule) wait(ctx context.Context, arrived time.Time) {
	var due <-chan time.Time
	if r.effect == delay || r.effect == lag {
		due = time.After(time.Until(arrived.Add(r.duration)))
	}
	select {
	case <-due:
	case <-r.lifted:
	case <-ctx.Done():
	}
}
