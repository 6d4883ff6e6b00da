// Package proxy stands between a client and the API server, records every
// request, and injects faults.
//
// It listens on loopback, speaks TLS and HTTP/2 as the server does, and has no
// credentials of its own: the client's token passes through, so RBAC holds.
package proxy

import (
	"context"
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"

	"k8s.io/client-go/rest"
)

// Proxy is safe for concurrent use. Matchers run under its lock, and must not call it.
type Proxy struct {
	upstream  *url.URL
	transport http.RoundTripper
	server    *httptest.Server
	gate      gate
	alive     context.Context
	end       context.CancelFunc

	mu       sync.Mutex
	rules    []*Rule
	open     map[*exchange]struct{}
	requests []*Request
}

// Start returns a running proxy for the server that upstream points at.
func Start(upstream *rest.Config) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	anonymous := rest.AnonymousClientConfig(upstream)
	anonymous.DisableCompression = true
	transport, err := rest.TransportFor(anonymous)
	if err != nil {
		return nil, err
	}

	p := &Proxy{upstream: target, transport: transport, open: map[*exchange]struct{}{}}
	p.alive, p.end = context.WithCancel(context.Background())
	p.gate.ended = p.alive.Done()
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.Listener = gatedListener{p.server.Listener, &p.gate}
	p.server.EnableHTTP2 = true
	p.server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 1000}
	// Clients that are killed in mid-handshake are routine here.
	p.server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	p.server.StartTLS()
	return p, nil
}

// Close breaks off every request and stops listening.
func (p *Proxy) Close() {
	p.end()
	p.server.CloseClientConnections()
	p.server.Close()
}

// Route returns a copy of config, whose user must have a token, that goes through the proxy.
func (p *Proxy) Route(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Host = p.server.URL
	config.TLSClientConfig = rest.TLSClientConfig{
		CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw}),
	}
	return config
}

// Requests returns the recorded requests that match, oldest first. Those that a rule stopped are among them.
func (p *Proxy) Requests(m Matcher) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	var found []Request
	for _, r := range p.requests {
		if m(*r) {
			found = append(found, *r)
		}
	}
	return found
}

// Forget empties the record, so that counting starts afresh and a long run does not grow.
func (p *Proxy) Forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = nil
}
