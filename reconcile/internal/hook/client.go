package hook

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/parentkind"
)

const (
	// maxReplyBytes is what a parent's declared children may come to, too.
	maxReplyBytes  = 32 << 20
	maxHeaderBytes = 64 << 10
	// longestRetryAfter bounds the harm of one mistaken header.
	longestRetryAfter = time.Hour
)

// Client calls the hooks of one ParentKind. It is safe for concurrent use.
type Client struct {
	spec    *v1alpha1.Hook
	timeout time.Duration
	http    *http.Client
}

// NewClient returns a client for a hook that has been validated, which keeps up
// to the given number of connections open until Close.
func NewClient(spec *v1alpha1.Hook, connections int) *Client {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConnsPerHost: connections, IdleConnTimeout: time.Minute,
	}
	if len(spec.CABundle) > 0 {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(spec.CABundle)
	}
	timeout, _ := parentkind.HookTimeout(spec)
	return &Client{spec: spec, timeout: timeout, http: &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close ends the connections that are idle.
func (c *Client) Close() {
	c.http.CloseIdleConnections()
}

// Error is a call that failed. Its text is for whoever reads the parent's
// Events, and so leaves out the URL, which may hold a password.
type Error struct {
	Message string
	// NotBefore is set if the hook has asked not to be called until then.
	NotBefore time.Time
}

func (e *Error) Error() string { return e.Message }

// Call posts a request to the sync hook, or to the finalize hook if it is finalizing.
func (c *Client) Call(ctx context.Context, request Request) (*Reply, *Error) {
	name, endpoint := "sync", &c.spec.Sync
	if request.Finalizing {
		name, endpoint = "finalize", c.spec.Finalize
	}
	failf := func(format string, args ...any) *Error {
		return &Error{Message: "the " + name + " hook " + fmt.Sprintf(format, args...)}
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	response, body, err := c.post(ctx, endpoint.URL, request) //nolint:bodyclose // post has read and closed it.
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, failf("did not answer within %s: make it faster, or raise spec.hook.timeout", c.timeout)
	case err != nil:
		return nil, failf("cannot be reached: %v", cause(err))
	case response.StatusCode/100 == 3:
		return nil, failf("answered %d, and redirects are not followed: put the final address in spec.hook.%s.url", response.StatusCode, name)
	case response.StatusCode != http.StatusOK:
		failure := failf("answered %d %s: %s", response.StatusCode, http.StatusText(response.StatusCode), excerpt(body))
		if delay := retryAfter(response.Header.Get("Retry-After"), time.Now()); delay > 0 {
			failure.NotBefore = time.Now().Add(delay)
		}
		return nil, failure
	case len(body) > maxReplyBytes:
		return nil, failf("gave a reply over the limit of 32 MiB")
	}
	reply, err := parseReply(body)
	if err != nil {
		return nil, failf("gave a bad reply: %v", err)
	}
	return reply, nil
}

// post reads at most one byte more than a reply may have.
func (c *Client) post(ctx context.Context, address string, request Request) (*http.Response, []byte, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(post)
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
