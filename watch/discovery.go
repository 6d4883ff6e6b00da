package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/klog/v2"
)

const (
	// Discovery trails the objects that define it, so after a change to one it
	// is read in rounds, from firstRound apart until settleTime has passed.
	firstRound = 250 * time.Millisecond
	settleTime = 2 * time.Second

	// blindInterval paces discovery while CRDs cannot be watched.
	blindInterval = 5 * time.Second
	// quietInterval catches aggregated servers, whose kinds change unannounced.
	quietInterval = time.Minute
)

var (
	crds = Resource{
		Group: "apiextensions.k8s.io", Version: "v1",
		Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions",
	}
	apiServices = Resource{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService", Plural: "apiservices"}
)

// Discover reads discovery once. Groups that fail are the catalog's doubts.
func (c *Client) Discover(ctx context.Context) (*Catalog, error) {
	return c.rediscover(ctx, nil)
}

func (c *Client) rediscover(ctx context.Context, previous *Catalog) (*Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()

	doubts := map[string]string{}
	// A server that is starting answers discovery before it knows its CRDs.
	if err := c.discovery.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil && !unanswerable(err) {
		doubts[AllGroups] = "the API server is not ready"
	}
	groups, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	for version := range failed {
		doubts[version.Group] = fmt.Sprintf("discovery of %s fails: see kubectl get apiservices", version.Group)
	}
	return newCatalog(groups, lists, doubts, previous), nil
}

// unanswerable reports whether a server, or a gateway before it, does not tell this user whether it is ready.
func unanswerable(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code < http.StatusInternalServerError && !apierrors.IsTooManyRequests(err)
}

// Discovery keeps a catalog current as CRDs and APIServices come and go.
type Discovery struct {
	client  *Client
	publish func(*Catalog)
	poke    chan struct{}

	mu       sync.Mutex
	watching bool
	// edits has the changes to CRDs that no catalog shows yet, by name.
	edits map[string]edit
}

// An edit is a CRD's latest spec, which is empty if the CRD is gone.
type edit struct {
	spec string
	seen time.Time
}

// NewDiscovery returns a Discovery that hands each new catalog to publish.
func NewDiscovery(client *Client, publish func(*Catalog)) *Discovery {
	return &Discovery{client: client, publish: publish, poke: make(chan struct{}, 1), edits: map[string]edit{}}
}

// Run follows the server from the given catalog on, until ctx ends.
func (d *Discovery) Run(ctx context.Context, catalog *Catalog) {
	set := NewSet(d.client, d.observe)
	defer set.Stop()
	set.Update(ctx, []Spec[definition]{
		{Resource: crds, Form: Metadata, Project: projectDefinition},
		{Resource: apiServices, Form: Metadata, Project: projectDefinition},
	})

	rounds := newBackOff(firstRound, quietInterval)
	var changed time.Time
	next := time.Now().Add(blindInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.poke:
			changed = time.Now()
			rounds.Reset()
			if soon := changed.Add(rounds.NextBackOff()); soon.Before(next) {
				next = soon
			}
		case <-time.After(time.Until(next)):
			// Rounds go on until one has begun after every edit took effect.
			settled := time.Since(changed) >= settleTime
			fresh, err := d.round(ctx, catalog)
			if err != nil {
				klog.FromContext(ctx).V(1).Info("Discovery failed", "err", err)
			} else {
				catalog = fresh
			}
			next = time.Now().Add(d.pause(rounds, settled && err == nil && catalog.doubts[AllGroups] == ""))
		}
	}
}

func (d *Discovery) round(ctx context.Context, catalog *Catalog) (*Catalog, error) {
	began := time.Now()
	fresh, err := d.client.rediscover(ctx, catalog)
	if err != nil {
		return nil, err
	}
	fresh.definitions = d.applyEdits(catalog.definitions, began)
	if !reflect.DeepEqual(fresh, catalog) {
		d.publish(fresh)
	}
	return fresh, nil
}

// applyEdits returns definitions with the edits that have taken effect by now.
// Each CRD has its own clock, so that one that keeps changing holds up no other.
func (d *Discovery) applyEdits(definitions map[string]string, now time.Time) map[string]string {
	d.mu.Lock()
	defer d.mu.Unlock()
	settled := maps.Clone(definitions)
	for name, e := range d.edits {
		if now.Sub(e.seen) < settleTime {
			continue
		}
		delete(d.edits, name)
		if e.spec == "" {
			delete(settled, name)
		} else {
			settled[name] = e.spec
		}
	}
	return settled
}

func (d *Discovery) pause(rounds backoff.BackOff, sure bool) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case !sure:
		return min(rounds.NextBackOff(), blindInterval)
	case !d.watching:
		return blindInterval
	}
	return quietInterval
}

func (d *Discovery) observe(event Event[definition]) {
	if event.Source.Kind == crds.GroupKind() {
		d.mu.Lock()
		d.watching = event.State == Live
		for _, change := range event.Changes {
			if change.New.spec != change.Old.spec {
				d.edits[cmp.Or(change.New.name, change.Old.name)] = edit{spec: change.New.spec, seen: time.Now()}
			}
		}
		d.mu.Unlock()
	}
	if event.State != Listing {
		select {
		case d.poke <- struct{}{}:
		default:
		}
	}
}

// definition is the record of a CRD or an APIService.
type definition struct {
	name, spec, resourceVersion string
}

func (d definition) Equal(other definition) bool { return d == other }

func projectDefinition(meta Object) definition {
	return definition{
		name:            meta.GetName(),
		spec:            fmt.Sprintf("%s/%d", meta.GetUID(), meta.GetGeneration()),
		resourceVersion: meta.GetResourceVersion(),
	}
}
