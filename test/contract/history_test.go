package contract_test

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/harness"
)

// store applies a sample's Parent and its history, and returns the history's text.
func store(t *testing.T, e *harness.Env, sample string) string {
	t.Helper()
	parent, history, _ := strings.Cut(read(t, sample), "\n---\n")
	// The name is part of the format, since Brood finds the history by it.
	uid := e.Apply(parent).GetUID()
	digest := sha256.Sum256([]byte("6:stored36:" + uid))
	suffix := strings.ToLower(base32.StdEncoding.EncodeToString(digest[:]))[:8]
	e.Apply("apiVersion: brood.dev/v1alpha1\nkind: RunHistory\nmetadata: {name: stored-%s, labels: {brood.dev/history-of: %s}}\n%s", suffix, uid, history)
	return history
}

func TestHistoryOfFormat1OpensWhole(t *testing.T) {
	e := harness.New(t)
	history := store(t, e, "testdata/runhistory-1.yaml")

	b := e.StartBrood()
	status := e.WaitProgress("stored", "Degraded", "2/5")
	e.Until("the next step starts", func() bool { return len(e.List("jobs", "")) > 0 })
	b.Settle()
	if jobs := e.List("jobs", ""); len(jobs) != 1 || jobs[0].GetLabels()["brood.dev/child"] != "next" {
		t.Errorf("%d Jobs were started; want only that of next", len(jobs))
	}
	if status.Counts["aborted"] != 1 || !strings.Contains(status.Message, "disk full") {
		t.Errorf("status = %+v", status)
	}

	var before, after v1alpha1.RunHistory
	must(t, yaml.UnmarshalStrict([]byte(history), &before))
	e.List("runhistories", "")[0].Into(&after)
	after.Runs = slices.DeleteFunc(after.Runs, func(run v1alpha1.Run) bool { return run.Child == "next" })
	for _, runs := range [][]v1alpha1.Run{before.Runs, after.Runs} {
		slices.SortFunc(runs, func(a, b v1alpha1.Run) int { return strings.Compare(a.Child, b.Child) })
	}
	if diff := cmp.Diff(before.Ledger, after.Ledger); diff != "" {
		t.Errorf("the history was changed (-stored +now):\n%s", diff)
	}
}

func TestHistoryOfFormat2OpensWhole(t *testing.T) {
	e := harness.New(t)
	history := store(t, e, "testdata/runhistory-2.yaml")

	b := e.StartBrood()
	e.Until("the approved step starts", func() bool { return len(e.List("jobs", "")) > 0 })
	b.Settle()
	jobs := e.List("jobs", "")
	if len(jobs) != 1 || jobs[0].GetLabels()["brood.dev/try"] != "6" || jobs[0].GetLabels()["brood.dev/round"] != "7" ||
		!strings.Contains(jobs[0].Field("spec"), `"args":["eu=3","7","2026-12-01T02:00:00Z"]`) {
		t.Errorf("want try 6 of publish alone, in round 7 and with the stored output; got %v", jobs)
	}

	var before, after v1alpha1.RunHistory
	must(t, yaml.UnmarshalStrict([]byte(history), &before))
	e.List("runhistories", "")[0].Into(&after)
	for i := range after.Runs {
		after.Runs[i].Current = nil
	}
	if diff := cmp.Diff(before.Ledger, after.Ledger); diff != "" || after.FormatVersion != 2 {
		t.Errorf("the history, now of format %d, was changed (-stored +now):\n%s", after.FormatVersion, diff)
	}
}
