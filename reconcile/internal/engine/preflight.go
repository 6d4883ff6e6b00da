package engine

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

const (
	// startGrace covers a CRD that was applied a moment ago.
	startGrace = 2 * time.Second
	// busyGrace covers a server that answers, but is starting or overloaded.
	busyGrace        = 2 * time.Minute
	preflightTimeout = 8 * time.Second
)

// preflight returns the first catalog, or says in one line why there is no
// point in running. It returns neither if ctx ends.
func (e *Engine) preflight(ctx context.Context) (*watch.Catalog, error) {
	began, told := time.Now(), false
	delays := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(100*time.Millisecond), backoff.WithMaxInterval(2*time.Second), backoff.WithMaxElapsedTime(busyGrace))
	catalog, err := backoff.RetryWithData(func() (*watch.Catalog, error) {
		catalog, busy, err := e.firstCatalog(ctx)
		switch {
		case err == nil || time.Since(began) <= startGrace:
		case !busy:
			return nil, backoff.Permanent(err)
		case !told && ctx.Err() == nil:
			told = true
			e.log.Error(err, "Waiting for the API server")
		}
		return catalog, err
	}, backoff.WithContext(delays, ctx))
	if ctx.Err() != nil {
		return nil, nil //nolint:nilerr // Being told to stop is no failure.
	}
	return catalog, err
}

func (e *Engine) firstCatalog(ctx context.Context) (catalog *watch.Catalog, busy bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, preflightTimeout)
	defer cancel()
	catalog, err = e.reader.Discover(ctx)
	var status apierrors.APIStatus
	var transport *url.Error
	switch {
	case err == nil:
		return catalog, catalog.Doubts()[watch.AllGroups] != "", e.checkInstalled(catalog)
	case apierrors.IsUnauthorized(err), apierrors.IsForbidden(err):
		return nil, false, fmt.Errorf("the API server at %s refuses these credentials (%w): renew them, or choose others with --kubeconfig or --context", e.server, err)
	case errors.As(err, &status):
		busy = status.Status().Code >= 500 || apierrors.IsTooManyRequests(err)
	case errors.As(err, &transport):
		busy, err = e.options.AwaitServer, transport.Err
	}
	return nil, busy, fmt.Errorf("cannot reach the API server at %s (%w): check that it runs, or choose another with --kubeconfig or --context", e.server, err)
}

func (e *Engine) checkInstalled(catalog *watch.Catalog) error {
	if !e.options.Standalone {
		if _, ok := catalog.Version(parentkind.Builtin); !ok {
			return fmt.Errorf("the CRD parents.brood.dev is not installed at %s: run kubectl apply --server-side -f deploy/crds", e.server)
		}
		return nil
	}
	for _, entry := range config.NewResolver(e.options.Options).Resolve(e.index.Snapshot(), catalog).Entries {
		if entry.Problem != nil {
			return fmt.Errorf("%s %s: %s", entry.Kind.Kind, entry.Name, entry.Problem.Message)
		}
	}
	return nil
}
