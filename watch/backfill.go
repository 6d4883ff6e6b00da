package watch

import (
	"context"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"
)

const (
	// backfillQPS bounds the lists of single namespaces that a set begins each second.
	backfillQPS = 100
	// roomInterval is how often a namespace that is over its limit checks, with no request, whether it now fits.
	roomInterval = time.Second
	// longestRest bounds the wait between lists that keep finding too much.
	longestRest = time.Minute
)

// backfill is the list of one namespace, beside a watch that runs on.
//
// Of an object that the watch reports meanwhile, the watch's word stands, be it
// older or newer than the list's: it will report every later change too.
type backfill[R any] struct {
	cancel context.CancelFunc
	// meanwhile is nil unless a list is in flight. It has no record for what was deleted.
	meanwhile map[types.NamespacedName]R
	// needs is how many records a namespace that is over its limit has, or fewer.
	needs int
	// rest is the wait before such a namespace's next list. Only deletions lower
	// needs, so without it a busy namespace would be listed every second.
	rest time.Duration
}

func (b *backfill[R]) note(name types.NamespacedName, record R) {
	if b.meanwhile != nil {
		b.meanwhile[name] = record
	}
	if isNone(record) && b.needs > 0 {
		b.needs--
	}
}

func (b *backfill[R]) stopBackfill() {
	if b.cancel != nil {
		b.cancel()
	}
	b.cancel, b.meanwhile = nil, nil
}

func (p *partitions[R]) startBackfill(part *partition[R]) {
	part.stopBackfill()
	ctx, cancel := context.WithCancel(p.ctx)
	part.cancel = cancel
	rest := part.rest
	p.backfills.Go(func() {
		retry := newBackOff(firstRetry, longestRetry)
		for delay := rest; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(delay):
			}
			if delay = roomInterval; p.fits(part) {
				p.tryBackfill(ctx, part)
				delay = retry.NextBackOff()
			}
		}
	})
}

func (p *partitions[R]) fits(part *partition[R]) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return part.state != OverLimit || p.spec.Limit.hasRoom(part.source.Namespace, part.needs)
}

// tryBackfill ends ctx unless the list fails. That is only ever ended under the
// lock, so a backfill that has been stopped changes nothing.
func (p *partitions[R]) tryBackfill(ctx context.Context, part *partition[R]) {
	if p.set.backfills.Wait(ctx) != nil {
		return
	}
	release, err := p.set.listSlot(ctx)
	if err != nil {
		return
	}
	defer release()
	p.mu.Lock()
	if ctx.Err() == nil {
		part.meanwhile = map[types.NamespacedName]R{}
	}
	p.mu.Unlock()

	q := p.spec.query()
	q.namespace = part.source.Namespace
	records, excess, err := p.list(ctx, q)

	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case ctx.Err() != nil:
	case apierrors.IsForbidden(err):
		part.meanwhile = nil
		part.report(Forbidden, q.permission())
	case err != nil:
		part.meanwhile = nil
		part.report(Failing, causeOf(err))
	case excess > 0:
		// The list may still have what was deleted meanwhile.
		for _, record := range part.meanwhile {
			if isNone(record) {
				excess--
			}
		}
		p.overflow(part, len(records)+excess)
	default:
		maps.Copy(records, part.meanwhile)
		maps.DeleteFunc(records, func(_ types.NamespacedName, record R) bool { return isNone(record) })
		p.install(part, records, len(records))
	}
}

// list only counts the objects that are past the limit.
func (p *partitions[R]) list(ctx context.Context, q query) (records map[types.NamespacedName]R, excess int, err error) {
	records = map[types.NamespacedName]R{}
	pages := pager.ListPager{PageSize: pageSize, PageFn: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return p.set.client.list(ctx, q, options)
	}}
	err = pages.EachListItem(ctx, p.spec.narrow(metav1.ListOptions{}), func(received runtime.Object) error {
		obj, err := p.spec.object(received)
		if err != nil {
			return err
		}
		if !p.spec.Limit.allows(len(records) + 1) {
			excess++
		} else if record := p.spec.Project(obj); !isNone(record) {
			records[nameOf(obj)] = record
		}
		return nil
	})
	return records, excess, err
}
