package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
)

func TestKubectlsFlagsOverrideTheKubeconfig(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte(`
current-context: a
contexts: [{name: a, context: {cluster: c, user: a}}, {name: b, context: {cluster: c, user: b, namespace: own}}]
clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]
users: [{name: a, user: {token: a}}, {name: b, user: {token: b}}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	type choice struct {
		Host, Token, Namespace string
		As                     rest.ImpersonationConfig
		Timeout                time.Duration
	}
	for args, want := range map[string]choice{
		"--cache-dir=unused": {Host: "https://127.0.0.1:1", Token: "a", Namespace: "default"},
		"--context=b":        {Host: "https://127.0.0.1:1", Token: "b", Namespace: "own"},
		"--context=b -n ops -s https://127.0.0.1:2 --token=t --request-timeout=3s": {
			Host: "https://127.0.0.1:2", Token: "t", Namespace: "ops", Timeout: 3 * time.Second,
		},
		"--user=b --as=u --as-uid=1 --as-group=g,h --as-user-extra=k=x=y --as-user-extra=k=z": {
			Host: "https://127.0.0.1:1", Token: "b", Namespace: "default",
			As: rest.ImpersonationConfig{UserName: "u", UID: "1", Groups: []string{"g,h"}, Extra: map[string][]string{"k": {"x=y", "z"}}},
		},
	} {
		root := &cobra.Command{}
		c := addClusterFlags(root)
		if err := root.ParseFlags(append(strings.Fields(args), "--kubeconfig", file)); err != nil {
			t.Fatal(err)
		}
		config, namespace, err := c.config()
		if err != nil {
			t.Fatal(err)
		}
		got := choice{Host: config.Host, Token: config.BearerToken, Namespace: namespace, As: config.Impersonate, Timeout: config.Timeout}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", args, diff)
		}
	}
}
