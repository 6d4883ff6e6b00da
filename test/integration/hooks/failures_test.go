package hooks

import (
	"bytes"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
)

func raw(code int, body string, header ...string) handler {
	return func(w http.ResponseWriter, _ call) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func TestFailedCallChangesNothingShowsAndIsRetried(t *testing.T) {
	good := says(`{status: {by: good}, children: [%s]}`, configMap("a", `{}`))
	f := start(t, `{}`, good)
	f.WaitField(f.w, "status.by", "good")
	uid := f.Get("configmap/a").GetUID()

	const harmful = `{"status": {"by": "bad"}, "children": []}`
	beside := func(child string) handler {
		return says(`{status: {by: bad}, children: [%s, %s]}`, configMap("extra", `{}`), child)
	}
	for _, c := range []struct {
		handler handler
		words   string
	}{
		{raw(500, harmful), "answered 500"},
		{raw(201, harmful), "answered 201"},
		{raw(307, harmful, "Location", "/elsewhere"), "redirects are not followed"},
		{func(http.ResponseWriter, call) { panic(http.ErrAbortHandler) }, "closed the connection before it had answered (EOF)"},
		{raw(200, `{"status": {`, "Content-Length", "99"), "closed the connection before it had answered (unexpected EOF)"},
		{raw(200, "<html>\x1b[31m"), `not a JSON object: "<html>\x1b[31m"`},
		{raw(200, `{"status": "bad", "children": []}`), "status must be an object"},
		{raw(200, `{"status": {"by": "`+strings.Repeat("x", 17<<10)+`"}, "children": []}`), "16 KiB"},
		{func(w http.ResponseWriter, _ call) {
			_, _ = w.Write(append([]byte(harmful), bytes.Repeat([]byte(" "), 32<<20)...))
		}, "32 MiB"},
		{beside(`{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: default}}`), "children[1]: metadata.namespace"},
		{beside(`{apiVersion: v1, kind: Secret, metadata: {name: x}}`), "Secret is not among the ParentKind's childKinds"},
	} {
		f.change(c.handler)
		f.WaitWarning("w", "HookFailed", c.words)
		f.WaitVerdict(f.kind, "HookFailed", c.words)
	}
	expect(t, f.Get(f.w), "status", `{"by":"good","observedGeneration":1}`)
	if children := f.List("configmaps", label); len(children) != 1 || children[0].GetUID() != uid {
		t.Errorf("the children have changed: %v", children)
	}
	for _, c := range f.received() {
		if c.path != "/sync" {
			t.Fatalf("a redirect to %s was followed", c.path)
		}
	}

	f.answer(good)
	f.waitObserved()
	f.WaitVerdict(f.kind, "Accepted")
}

func TestRetryAfterIsKeptToEvenIfTheParentChanges(t *testing.T) {
	f := start(t, `{}`, raw(http.StatusTooManyRequests, "", "Retry-After", "4"))
	f.WaitWarning("w", "HookFailed", "429")
	f.change(says(`{}`))
	f.waitObserved()
	if calls := f.received(); calls[1].time.Sub(calls[0].time) < 4*time.Second {
		t.Errorf("called again after %s", calls[1].time.Sub(calls[0].time))
	}
}

func TestHookThatHangsTimesOutAndDelaysNoOtherKind(t *testing.T) {
	over := make(chan struct{})
	defer close(over)
	f := prepare(t, func(http.ResponseWriter, call) { <-over })
	f.server.Start()
	f.Create(f.widgets.CRD())
	f.brood.Args = append(f.brood.Args, "--workers=1")
	f.serve(`{hook: {timeout: 30m}}`)
	f.waitCall("at all", func(call) bool { return true })

	f.Create(harness.Parent("p"), harness.ConfigMap("c", "p"))
	f.WaitPhase("p", "Ready")

	f.Patch(f.kind, `spec: {hook: {timeout: 200ms}}`)
	f.WaitWarning("w", "HookFailed", "did not answer within 200ms")
	expect(t, f.Get(f.w), "status", "")
}

func TestHookThatIsDownShowsWithoutItsPassword(t *testing.T) {
	f := start(t, `{}`, says(`{}`))
	f.waitObserved()
	f.server.Close()
	f.Patch(f.kind, `spec: {hook: {sync: {url: %q}}}`, strings.Replace(f.server.URL, "//", "//me:sesame@", 1)+"/?token=sesame")
	f.WaitWarning("w", "HookFailed", "cannot be reached", "refused")
	if shown := f.Kubectl("get", "events") + f.brood.Log(); strings.Contains(shown, "sesame") {
		t.Errorf("the password shows:\n%s", shown)
	}
}

func TestHTTPSNeedsTheCABundle(t *testing.T) {
	f := prepare(t, says(`{}`))
	f.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.server.StartTLS()
	f.Create(f.widgets.CRD())
	f.serve(`{}`)
	f.WaitWarning("w", "HookFailed", "certificate", "spec.hook.caBundle")

	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.server.Certificate().Raw})
	f.Patch(f.kind, `spec: {hook: {caBundle: %s}}`, base64.StdEncoding.EncodeToString(bundle))
	f.waitObserved()
}
