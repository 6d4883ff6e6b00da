package hooks

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
)

func (f *fixture) plugin(args ...string) harness.Result {
	return f.Run(f.Command("kubectl-brood", args...))
}

func TestPluginTellsOfAFailingHook(t *testing.T) {
	f := start(t, `{}`, raw(http.StatusInternalServerError, `broken`))
	f.WaitVerdict(f.kind, "HookFailed")
	f.WaitWarning("w", "HookFailed")
	got := f.plugin("why", f.w).Stdout
	if !strings.HasPrefix(got, "ParentKind ") || !strings.Contains(got, "HookFailed") || strings.Contains(got, "label them") {
		t.Errorf("why must begin with the ParentKind's condition, and ask for no label:\n%s", got)
	}

	// One from a file has no condition.
	config := filepath.Join(t.TempDir(), "kind.json")
	f.Must(os.WriteFile(config, []byte(`{"apiVersion": "brood.dev/v1alpha1", "kind": "ParentKind", "metadata": {"name": "from-file"}, "spec": `+f.Get(f.kind).Field("spec")+`}`), 0o600))
	if got := f.plugin("why", f.w, "--config", config); !strings.HasPrefix(got.Stdout, "Brood warned") || !strings.Contains(got.Stdout, "HookFailed") {
		t.Errorf("why must begin with the Event: %+v", got)
	}

	f.change(says(`children: [%s]`, configMap("a", `{}`)))
	f.waitObserved()
	f.WaitVerdict(f.kind, "Accepted")
	if got := f.plugin("why", f.w).Stdout; strings.Contains(got, "HookFailed") || !strings.Contains(got, "is Ready") {
		t.Errorf("why must not tell of a failure that is over:\n%s", got)
	}
}

func TestWaitDoesNotEndOnTheStatusOfAnEarlierSpec(t *testing.T) {
	f := start(t, `{}`, says(`children: [%s]`, configMap("a", `{}`)))
	f.waitObserved()
	f.change(raw(http.StatusInternalServerError, `broken`))
	if got := f.plugin("wait", f.w, "--timeout=3s"); got.ExitCode != 2 {
		t.Errorf("wait must time out: %+v", got)
	}
	f.change(says(`{}`))
	if got := f.plugin("wait", f.w); got.ExitCode != 0 {
		t.Errorf("wait must end well: %+v", got)
	}
}
