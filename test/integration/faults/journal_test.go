package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

// replay returns the status of each parent, by KIND/NAME, as JSON.
func replay(e *harness.Env, journal string) (map[string]string, error) {
	cmd := e.Command("brood", "replay", journal, "-o", "json")
	cmd.Env = append(cmd.Env, "KUBECONFIG="+os.DevNull)
	result := e.Run(cmd)
	if result.ExitCode != 0 {
		return nil, fmt.Errorf("brood replay: %s", result.Stderr)
	}
	statuses := map[string]string{}
	for line := range strings.Lines(result.Stdout) {
		var parent struct {
			Kind, Name string
			Status     map[string]any
		}
		e.Must(json.Unmarshal([]byte(line), &parent))
		status, err := json.Marshal(parent.Status)
		e.Must(err)
		statuses[parent.Kind+"/"+parent.Name] = string(status)
	}
	return statuses, nil
}

// waitSame waits until a replay gives every status that the server has, whole.
func waitSame(e *harness.Env, journal string, kinds ...string) {
	e.Eventually(func() error {
		live := map[string]string{}
		for _, kind := range append(kinds, "parents.brood.dev") {
			for _, parent := range e.List(kind, "") {
				live[parent.GetKind()+"/"+parent.GetName()] = parent.Field("status")
			}
		}
		replayed, err := replay(e, journal)
		if diff := cmp.Diff(live, replayed); err == nil && diff != "" {
			return fmt.Errorf("(-live +replayed):\n%s", diff)
		}
		return err
	})
}

func TestReplayGivesTheStatusesOfTheCluster(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	shop, archive := e.InstallKind("Shop"), e.InstallKind("Archive")
	journal := filepath.Join(t.TempDir(), "journal")
	b := e.StartBrood("--journal="+journal, "--config="+e.WriteFile("config.yaml", fmt.Sprintf(`
{apiVersion: brood.dev/v1alpha1, kind: ParentKind, metadata: {name: shops}, spec: {parent: {apiVersion: %s/v1, kind: Shop},
  label: shop, childKinds: [%[2]s], conditions: [Ready], statusTemplate: {state: "${= phase }", why: "${= message }"}}}
---
{apiVersion: brood.dev/v1alpha1, kind: HealthRule, metadata: {name: archives}, spec: {kind: %[2]s, rules: [{when: "true", state: Failed, message: lost}]}}`,
		shop.Group, archive)))

	e.Create(
		shop.New("corner"), archive.New("old").Label("shop", "corner"),
		harness.Parent("web"), harness.Deployment("web", "web").Behave(string(node.CrashLoop)), harness.Job("load", "web"),
		harness.NewObject("v1", "Secret", "key").ChildOf("web").With(`{stringData: {password: hunter2}, metadata: {annotations: {copy: hunter2}}}`),
		harness.Parent("graph").With(`spec: {children: [{name: a, job: {image: app}}, {name: b, dependsOn: [a], job: {image: app}}]}`))
	e.WaitField(shop.Ref("corner"), "status.state", "Failed")
	e.WaitProgress("web", "Degraded", "2/3")
	e.WaitPhase("graph", "Succeeded")
	waitSame(e, journal, shop.String())

	data, err := os.ReadFile(journal)
	e.Must(err)
	if text := string(data); strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVyMg") {
		t.Error("the journal holds a Secret's data")
	}

	// A replay rebuilds, and does not repeat the last status that it saw.
	b.Proxy.Hold(proxy.StatusWrites)
	e.Delete("secret/key")
	e.Until("the replay is ahead of the server", func() bool {
		replayed, err := replay(e, journal)
		return err == nil && strings.Contains(replayed["Parent/web"], `"progress":"1/2"`)
	})
}

func TestJournalStaysUnderItsCapAndEachFileStandsAlone(t *testing.T) {
	t.Parallel()
	const limit = 48 << 10
	journal := filepath.Join(t.TempDir(), "journal")
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Args: []string{"--journal=" + journal, "--journal-max-size=48Ki", "--child-kinds=Pod"}})
	r.Eventually(func() error {
		r.Change()
		_, err := os.Stat(journal + ".1")
		return err
	})
	r.WaitRight()
	waitSame(r.Env, journal)
	if older, err := replay(r.Env, journal+".1"); err != nil || len(older) != 3 {
		t.Errorf("the older file gives %v, %v", older, err)
	}
	for _, file := range []string{journal, journal + ".1"} {
		if info, err := os.Stat(file); err == nil && info.Size() > limit {
			t.Errorf("%s has %d bytes, over the cap of %d", file, info.Size(), limit)
		}
	}
}

func TestTornJournalIsReplayedAndContinued(t *testing.T) {
	t.Parallel()
	journal := filepath.Join(t.TempDir(), "journal")
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Args: []string{"--journal=" + journal, "--child-kinds=Pod"}})
	waitSame(r.Env, journal)
	r.Broods[0].Kill()
	data, err := os.ReadFile(journal)
	r.Must(err)
	r.Must(os.WriteFile(journal, append(data, `{"Time":"2030-01-01T00:00:00Z","Event":{"Put":[{"Chi`...), 0o600))
	waitSame(r.Env, journal)

	r.Change()
	r.Broods[0].Start()
	r.WaitRight()
	waitSame(r.Env, journal)
}

func TestReplayKnowsWhatTheServerRefused(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	journal := filepath.Join(t.TempDir(), "journal")
	e.Create(harness.NewObject("v1", "ResourceQuota", "none").With(`spec: {hard: {pods: "0"}}`))
	e.WaitField("resourcequotas/none", "status.hard.pods", "0")
	b := e.StartBrood("--journal="+journal, "--child-kinds=Pod")
	const pod = `spec: {children: [{name: a, template: {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}]}`
	e.Create(harness.Parent("quota").With(pod), harness.Parent("unwatched").With(`spec: {children: [{name: a, template: {apiVersion: v1, kind: Service}}]}`))
	e.WaitPhase("quota", "Degraded")
	e.WaitPhase("unwatched", "Unknown")

	b.Proxy.Fail(proxy.And(proxy.Verb("create"), proxy.Resource("runhistories")), http.StatusForbidden)
	e.Create(harness.Parent("history").With(pod))
	e.WaitPhase("history", "Unknown")
	waitSame(e, journal)
	b.Terminate()
	waitSame(e, journal)
}
