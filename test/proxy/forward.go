package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func (p *Proxy) serve(w http.ResponseWriter, req *http.Request) {
	if p.forward(w, req) != nil {
		// The client sees a broken stream, as it would without a proxy, and not a 502.
		panic(http.ErrAbortHandler)
	}
}

func (p *Proxy) forward(w http.ResponseWriter, req *http.Request) error {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	r := describe(req, body)
	ctx, abort := context.WithCancel(p.alive)
	defer abort()
	if !Writes(r) { // A write that was sent arrives, whatever becomes of its sender.
		defer context.AfterFunc(req.Context(), abort)()
	}
	x := &exchange{request: &r, abort: abort}
	defer p.admit(x)()

	for _, rule := range p.rulesOf(x, hold, delay) {
		rule.wait(ctx, r.Time)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if rules := p.rulesOf(x, fail); len(rules) > 0 {
		p.answered(x, rules[0].code)
		return refuse(w, r, rules[0].code)
	}

	out, err := http.NewRequestWithContext(ctx, req.Method, p.upstream.String()+req.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	out.Header = req.Header.Clone()
	for _, rule := range p.rulesOf(x, rewrite) {
		query := out.URL.Query()
		rule.edit(query)
		out.URL.RawQuery = query.Encode()
	}
	resp, err := p.transport.RoundTrip(out)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	p.answered(x, resp.StatusCode)
	return p.relay(ctx, x, w, resp)
}

// admit records a request and subjects it to the rules, until done is called.
func (p *Proxy) admit(x *exchange) (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, x.request)
	p.open[x] = struct{}{}
	for _, rule := range p.rules {
		x.consider(rule)
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, x)
	}
}

func (p *Proxy) answered(x *exchange, code int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	x.request.Code = code
}

func (p *Proxy) rulesOf(x *exchange, effects ...effect) []*Rule {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(x.rules), func(r *Rule) bool { return !slices.Contains(effects, r.effect) })
}

func refuse(w http.ResponseWriter, r Request, code int) error {
	const message = "injected by the test's proxy"
	status := apierrors.NewGenericServerResponse(code, r.Verb, schema.GroupResource{Group: r.Group, Resource: r.Resource}, r.Name, message, 0, false).Status()
	if code == http.StatusGone {
		status = apierrors.NewResourceExpired(message).Status()
	}
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	return json.NewEncoder(w).Encode(status)
}

// chunk is a part of a response, with the time at which the server sent it. The last one has an error.
type chunk struct {
	data    []byte
	err     error
	arrived time.Time
}

// relay reads ahead of what it writes, so that a lag does not add up from one event to the next.
func (p *Proxy) relay(ctx context.Context, x *exchange, w http.ResponseWriter, resp *http.Response) error {
	chunks := make(chan chunk, 256)
	chunks <- chunk{arrived: time.Now()} // Stands for the header.
	go readChunks(ctx, resp.Body, chunks)

	headerSent := false
	for c := range chunks {
		for _, rule := range p.rulesOf(x, stall, lag) {
			rule.wait(ctx, c.arrived)
		}
		if ctx.Err() != nil {
			break
		}
		if !headerSent {
			maps.Copy(w.Header(), resp.Header)
			w.WriteHeader(resp.StatusCode)
			headerSent = true
		}
		_, err := w.Write(c.data)
		if errors.Is(c.err, io.EOF) {
			return err
		}
		if err := errors.Join(err, c.err, http.NewResponseController(w).Flush()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func readChunks(ctx context.Context, body io.Reader, chunks chan<- chunk) {
	defer close(chunks)
	buf := make([]byte, 32<<10)
	for {
		n, err := body.Read(buf)
		select {
		case chunks <- chunk{data: bytes.Clone(buf[:n]), err: err, arrived: time.Now()}:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}
