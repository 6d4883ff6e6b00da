package watch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/client-go/rest"
)

func TestKindsAreInDoubtUnlessTheServerIsReadyOrWillNotSay(t *testing.T) {
	const hangUp = 0
	for code, doubted := range map[int]bool{200: false, 403: false, 404: false, 429: true, 500: true, 503: true, hangUp: true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path != "/readyz":
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, "{}")
			case code == hangUp:
				panic(http.ErrAbortHandler)
			default:
				w.WriteHeader(code)
			}
		}))
		t.Cleanup(server.Close)
		client, err := NewClient(&rest.Config{Host: server.URL})
		if err != nil {
			t.Fatal(err)
		}
		catalog, err := client.Discover(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if doubts := catalog.Doubts(); (doubts[AllGroups] != "") != doubted {
			t.Errorf("after %d the doubts are %v", code, doubts)
		}
	}
}
