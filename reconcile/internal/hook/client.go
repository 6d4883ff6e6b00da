package hook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const (
	defaultTimeout = "10s"
	// maxReplyBytes is what a parent's declared children may come to, too.
	maxReplyBytes  = 32 << 20
	maxHeaderBytes = 64 << 10
	// longestRetryAfter bounds the harm of one mistaken header.
	longestRetryAfter = time.Hour
)

// Client calls the hooks of one ParentKind. It is safe for concurrent use.
type Client struct {
	spec *v1alpha1.Hook
	// connectors has one for each endpoint, by the name of its field.
	connectors map[string]*connector
}

// NewClient returns a client for a hook that has been validated, which keeps up
// to the given number of connections to each endpoint open until Close.
func NewClient(spec *v1alpha1.Hook, connections int, reader Reader) *Client {
	c := &Client{spec: spec, connectors: map[string]*connector{}}
	for name, endpoint := range parentkind.Endpoints(spec) {
		c.connectors[name] = &connector{spec: endpoint, caBundle: spec.CABundle, reader: reader, idle: connections}
		if len(endpoint.CABundle) > 0 {
			c.connectors[name].caBundle = endpoint.CABundle
		}
	}
	return c
}

// Close ends the connections that are idle.
func (c *Client) Close() {
	for _, endpoint := range c.connectors {
		endpoint.close()
	}
}

// Error is a call that failed. Its text is for whoever reads the parent's
// Events, and so leaves out the URL, which may hold a password.
type Error struct {
	Message string
	// NotBefore is set if the hook has asked not to be called until then.
	NotBefore time.Time
}

func (e *Error) Error() string { return e.Message }

// Call posts a request to the hook that it is for.
func (c *Client) Call(ctx context.Context, request Request) (*Reply, *Error) {
	endpoint := c.connectors[request.hook]
	reply, failure := c.call(ctx, endpoint, request)
	if failure != nil {
		endpoint.distrust()
		failure.Message = "the " + request.hook + " hook " + failure.Message
	}
	return reply, failure
}

func (c *Client) call(ctx context.Context, endpoint *connector, request Request) (*Reply, *Error) {
	failf := func(format string, args ...any) *Error { return &Error{Message: fmt.Sprintf(format, args...)} }
	conn, err := endpoint.connect(ctx)
	if err != nil {
		return nil, failf("lacks its credentials: %v", err)
	}
	timeout, _ := expr.ParseDuration(cmp.Or(endpoint.spec.Timeout, c.spec.Timeout, defaultTimeout))
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // a dead idle connection is followed by another
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})

	response, body, err := conn.post(ctx, endpoint.spec.URL, request) //nolint:bodyclose // post has read and closed it.
	switch {
	case err != nil && ctx.Err() != nil:
		field := "timeout"
		if endpoint.spec.Timeout != "" {
			field = request.hook + ".timeout"
		}
		return nil, failf("did not answer within %s: make it faster, or raise spec.hook.%s", timeout, field)
	case err != nil && connected.Load():
		return nil, failf("closed the connection before it had answered (%v): see its log", cause(err))
	case err != nil:
		return nil, failf("cannot be reached: %v", cause(err))
	case response.StatusCode/100 == 3:
		return nil, failf("answered %d, and redirects are not followed: put the final address in spec.hook.%s.url", response.StatusCode, request.hook)
	case response.StatusCode != http.StatusOK:
		failure := failf("answered %d %s: %s", response.StatusCode, http.StatusText(response.StatusCode), excerpt(body))
		if delay := retryAfter(response.Header.Get("Retry-After"), time.Now()); delay > 0 {
			failure.NotBefore = time.Now().Add(delay)
		}
		return nil, failure
	case len(body) > maxReplyBytes:
		return nil, failf("gave a reply over the limit of 32 MiB")
	}
	reply, err := parseReply(body, request.hook, endpoint.spec.Strict)
	if err != nil {
		return nil, failf("gave a bad reply: %v", err)
	}
	return reply, nil
}

// post reads at most one byte more than a reply may have.
func (c *connection) post(ctx context.Context, address string, request Request) (*http.Response, []byte, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	if c.authorization != "" {
		post.Header.Set("Authorization", c.authorization)
	}
	response, err := c.Do(post)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	return response, body, err
}

// cause leaves out the URL, and the local port, with which each retry would be a new Event.
func cause(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w: check spec.hook.caBundle", errors.Unwrap(err))
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return fmt.Errorf("no such host: %s", dns.Name)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// retryAfter reads the header in either of its forms, seconds or a date.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), longestRetryAfter)
	}
	return 0
}
