package declared

import (
	"slices"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

func TestReleaseRemovesBroodsFinalizersAndNoOthers(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", `{name: a, `+pod+`}`)
	e.declare("q", `{name: b, `+pod+`}`)
	first, second := "pod/"+e.podOf("a"), "pod/"+e.podOf("b")
	b.Kill()
	e.Patch(first, "metadata: {labels: null, finalizers: [example.com/theirs, %s]}", finalizer)
	e.Patch("parent/q", "metadata: {finalizers: [brood.dev/hook], labels: {brood.dev/held-by-hook: x}}")
	elsewhere := e.NewNamespace()
	elsewhere.Create(harness.Parent("p").With("metadata: {finalizers: [brood.dev/hook]}"))
	held := func(ref string) []string { return e.Get(ref).GetFinalizers() }

	listed := e.KubectlBrood("release", "--all-namespaces", "--dry-run")
	if !strings.Contains(listed, "Parent.brood.dev/p in "+elsewhere.Namespace+" would be released") || len(held(first)) != 2 {
		t.Errorf("the dry run printed:\n%s", listed)
	}
	if e.KubectlBrood("release", "p"); !slices.Equal(held(first), []string{"example.com/theirs"}) || len(held(second)) != 1 {
		t.Errorf("releasing p left %v and %v", held(first), held(second))
	}
	if out := e.KubectlBrood("release"); len(held(second))+len(held("parent/q"))+len(e.Get("parent/q").GetLabels()) > 0 || strings.Count(out, " released\n") != 2 {
		t.Errorf("releasing the namespace left %v and %v, and printed:\n%s", held(second), held("parent/q"), out)
	}
	if len(elsewhere.Get("parent/p").GetFinalizers()) != 1 {
		t.Error("another namespace was released")
	}
	if out := e.KubectlBrood("release"); !strings.Contains(out, "No finalizer") {
		t.Errorf("a second release printed:\n%s", out)
	}
}

func TestReleaseGivesBackAWithheldTTL(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", `{name: a, job: {image: app, ttlSecondsAfterFinished: 60}}, {name: b, job: {image: app, args: ["${= steps.a.output }"]}}`)
	producer := e.await("jobs", childLabel+"=a")
	b.Kill()
	if producer.Field("spec.ttlSecondsAfterFinished") != "" {
		t.Fatal("the TTL is not withheld")
	}
	e.KubectlBrood("release", "p")
	if job := e.Get(producer.Ref()); job.Field("spec.ttlSecondsAfterFinished") != "60" || len(job.GetFinalizers()) > 0 {
		t.Errorf("the TTL is %q, and the finalizers are %v", job.Field("spec.ttlSecondsAfterFinished"), job.GetFinalizers())
	}
}
