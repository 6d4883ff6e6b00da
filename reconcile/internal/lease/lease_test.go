package lease

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

var errSent = errors.New("sent")

type sender struct{}

func (sender) RoundTrip(*http.Request) (*http.Response, error) { return nil, errSent }

func TestFenceLetsWritesThroughOnlyAfterARecentRenewal(t *testing.T) {
	for name, test := range map[string]struct {
		method  string
		age     time.Duration
		renewal error
		want    error
	}{
		"a leader's write":        {http.MethodPatch, 0, nil, errSent},
		"a thawed leader's write": {http.MethodPost, validity, nil, errNotLeader},
		"a standby's write":       {http.MethodDelete, 0, errors.New("conflict"), errNotLeader},
		"a standby's read":        {http.MethodGet, 0, errors.New("conflict"), errSent},
	} {
		elector := &Elector{lock: &lock{}}
		_ = elector.lock.note(time.Now().Add(-test.age), test.renewal)
		request := httptest.NewRequestWithContext(t.Context(), test.method, "/", nil)
		if _, err := elector.Fence(sender{}).RoundTrip(request); !errors.Is(err, test.want) { //nolint:bodyclose // There is no response.
			t.Errorf("%s: %v; want %v", name, err, test.want)
		}
	}
}
