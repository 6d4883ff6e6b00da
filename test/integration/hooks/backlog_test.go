package hooks

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
)

func TestNewParentGoesBeforeTheBacklogOfAStart(t *testing.T) {
	const backlog = 60
	answers := make(chan struct{})
	f := prepare(t, func(w http.ResponseWriter, c call) {
		<-answers
		says(`{}`)(w, c)
	})
	defer close(answers)
	f.server.Start()
	f.Create(f.widgets.CRD())
	for i := range backlog {
		f.Create(f.widgets.New(fmt.Sprint("old-", i)))
	}
	f.Create(f.ParentKind(f.widgets, label).With(`spec: {childKinds: [ConfigMap], hook: {timeout: 5m, sync: {url: %q}}}`, f.server.URL))
	f.brood.Start()
	f.Until("every worker waits for the hook", func() bool { return len(f.received()) == 8 })
	queued := f.brood.Metric("brood_index_rows", `table="objects"`)
	f.Create(f.widgets.New("new"))
	f.Until("Brood has seen the new parent", func() bool { return f.brood.Metric("brood_index_rows", `table="objects"`) > queued })

	called := func(c call) bool { return c.parent().GetName() == "new" }
	for calls := f.received(); !slices.ContainsFunc(calls, called); calls = f.received() {
		if len(calls) > backlog/2 {
			t.Fatalf("the new parent still waits after %d calls", len(calls))
		}
		answers <- struct{}{}
		f.Until("the next call", func() bool { return len(f.received()) > len(calls) })
	}
}
