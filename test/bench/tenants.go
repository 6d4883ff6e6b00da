package main

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/test/harness"
)

const (
	careless      = "careless"
	bulkyParents  = 8
	stuckParents  = 40
	costlyParents = 60
)

var worstChange = metric{"Worst", inMillis}

// tenants measures quiet parents while one other namespace does its worst to Brood.
func tenants(ctx context.Context, c *cluster) (*report, error) {
	c.populate(newFamilies("quiet", c.scaled(quietParents), quietChildren))
	stop, err := c.addCarelessTenant(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	res := results{}
	for _, s := range c.chosen(floor, brood) {
		if err := c.try(ctx, s, "tenants", func(ctx context.Context, t *trial) error { return t.besideTenant(ctx, res) }); err != nil {
			return nil, err
		}
	}
	r := new(report)
	r.say("One namespace has %d suspended Parents of 1.15 MiB, each with 2,000 equal items of 75 small maps; %d one-Job Parents behind an admission "+
		"webhook that hangs; and %d Parents with costly `when`s, which each get one more child. Meanwhile one child of each of %d quiet parents "+
		"of another namespace changes, in turn. Then the subject is killed and started again, and all that is repeated.",
		c.scaled(bulkyParents), c.scaled(stuckParents), c.scaled(costlyParents), c.scaled(quietParents))
	r.table(res, []metric{oneChange, worstChange, peakMemory}, oneChange)
	for _, s := range c.chosen(brood) {
		r.atMost(s, "One change beside the careless namespace, to the floor's", asRatio, res.ratio(s, floor, oneChange), 3)
		r.atMost(s, "The slowest of those", inMillis, res.median(s, worstChange), 1000)
		r.under(s, "Peak memory, through a restart", peakMemory.format, res.median(s, peakMemory), 256)
	}
	return r, nil
}

func (t *trial) besideTenant(ctx context.Context, res results) error {
	var latencies samples
	var peak float64
	for life := range 2 {
		t.kill()
		// It takes a change to show that the subject has started.
		if err := t.end(ctx, t.families[0], life); err != nil {
			return err
		}
		if _, err := t.start(ctx); err != nil {
			return err
		}
		err := each(ctx, t.scaled(costlyParents), func(i int) error {
			child := harness.ConfigMap(fmt.Sprint(t.subject.id, "-", life, "-", i), fmt.Sprint("costly-", i))
			return t.create(ctx, corev1.SchemeGroupVersion.WithResource("configmaps"), careless, child)
		})
		if err != nil {
			return err
		}
		measured, err := t.changeEach(ctx, t.families[1:])
		if err == nil && t.subject.isBrood() {
			err = t.awaitBulky(ctx)
		}
		if err != nil {
			return err
		}
		used, err := t.usage()
		if err != nil {
			return err
		}
		latencies, peak = append(latencies, measured...), max(peak, used.peakMiB)
	}
	res.add(t.subject, oneChange, latencies...)
	res.add(t.subject, worstChange, slices.Max(latencies))
	res.add(t.subject, peakMemory, peak)
	return nil
}

// awaitBulky waits for the status of every bulky Parent, so that the peak of memory includes them all.
func (t *trial) awaitBulky(ctx context.Context) error {
	parents := t.dynamic.Resource(builtIn.resource).Namespace(careless)
	return each(ctx, t.scaled(bulkyParents), func(i int) error {
		name := fmt.Sprint("bulky-", i)
		return t.retry(ctx, func() error {
			obj, err := parents.Get(ctx, name, metav1.GetOptions{})
			if err == nil && (harness.Object{Unstructured: obj}).Status().ObservedGeneration != obj.GetGeneration() {
				err = fmt.Errorf("%s has no status for its spec", name)
			}
			return err
		})
	})
}

// addCarelessTenant fills a namespace, and returns the function that ends its webhook.
func (c *cluster) addCarelessTenant(ctx context.Context) (stop func(), err error) {
	hanging := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the server notices a client that leaves only after this
		<-r.Context().Done()
	}))
	stop = func() {
		hanging.CloseClientConnections()
		hanging.Close()
	}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hanging.Certificate().Raw})
	err = c.kubectl(ctx, fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: hanging}
webhooks:
- name: hanging.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %[2]q, caBundle: %[3]s}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE]}]`,
		careless, hanging.URL, base64.StdEncoding.EncodeToString(authority)), "create", "-f", "-")
	if err == nil {
		parents := c.carelessParents()
		err = each(ctx, len(parents), func(i int) error { return c.create(ctx, builtIn.resource, careless, parents[i]) })
	}
	if err != nil {
		stop()
	}
	return stop, err
}

func (c *cluster) carelessParents() (parents []harness.Object) {
	item := "[" + strings.Repeat(`{"a": 1},`, 74) + `{"a": 1}]`
	bulky := harness.Parent("").With(`spec: {suspend: true, children: [{name: a, job: {image: app}, forEach: {items: [%s]}}]}`, strings.Repeat(item+",", 2000))
	for i := range c.scaled(bulkyParents) {
		parent := harness.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{"spec": bulky.Object["spec"]}}}
		parent.SetGroupVersionKind(bulky.GroupVersionKind())
		parent.SetName(fmt.Sprint("bulky-", i))
		parents = append(parents, parent)
	}
	for i := range c.scaled(stuckParents) {
		parents = append(parents, harness.Parent(fmt.Sprint("stuck-", i)).With(`spec: {children: [{name: a, job: {image: app}}]}`))
	}
	// Each `when` makes a hundred thousand comparisons, and leaves its child out.
	when := "!" + strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(x, ", 5) + "x < 10" + strings.Repeat(")", 5)
	var children strings.Builder
	for i := range 7 {
		fmt.Fprintf(&children, `{name: c%d, when: %q, job: {image: app}},`, i, when)
	}
	for i := range c.scaled(costlyParents) {
		parents = append(parents, harness.Parent(fmt.Sprint("costly-", i)).With(`spec: {children: [%s]}`, children.String()))
	}
	return parents
}
