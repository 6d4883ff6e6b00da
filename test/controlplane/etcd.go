package controlplane

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"brood.dev/brood/test/internal/process"
)

// StopEtcd kills etcd. Its data stays.
func (c *ControlPlane) StopEtcd() { c.etcd.Kill() }

// StartEtcd starts etcd and waits until it is ready. A running API server reconnects by itself, some seconds later.
func (c *ControlPlane) StartEtcd(ctx context.Context) (err error) {
	peer := "http://" + c.peerAddr.String()
	flags := []string{
		"--data-dir=" + c.path("etcd"),
		"--listen-client-urls=" + c.etcdURL(),
		"--advertise-client-urls=" + c.etcdURL(),
		"--listen-peer-urls=" + peer,
		"--initial-advertise-peer-urls=" + peer,
		"--initial-cluster=default=" + peer,
		"--log-level=error",
		// The data has to survive the process, not the machine.
		"--unsafe-no-fsync",
	}
	c.etcd, err = c.run(ctx, c.Binaries.Etcd, flags, process.Answers(c.etcdURL()+"/health"))
	return err
}

// RestartEtcd kills etcd and starts it again.
func (c *ControlPlane) RestartEtcd(ctx context.Context) error {
	c.StopEtcd()
	return c.StartEtcd(ctx)
}

// Compact discards all of etcd's history. The API server's watch cache keeps
// a history of its own: to make old watches expire, restart the API server as
// well, or run it with --watch-cache=false.
func (c *ControlPlane) Compact(ctx context.Context) error {
	// A write makes a revision that cannot have been compacted before. The key is "compact" in base64.
	data, err := c.callEtcd(ctx, "put", `{"key": "Y29tcGFjdA=="}`)
	if err != nil {
		return err
	}
	var reply struct{ Header struct{ Revision string } }
	if err := json.Unmarshal(data, &reply); err != nil {
		return fmt.Errorf("reading etcd's revision: %w", err)
	}
	_, err = c.callEtcd(ctx, "compaction", fmt.Sprintf(`{"revision": %q, "physical": true}`, reply.Header.Revision))
	return err
}

func (c *ControlPlane) callEtcd(ctx context.Context, method, body string) ([]byte, error) {
	return process.Fetch(ctx, http.MethodPost, c.etcdURL()+"/v3/kv/"+method, strings.NewReader(body))
}

func (c *ControlPlane) etcdURL() string { return "http://" + c.etcdAddr.String() }
