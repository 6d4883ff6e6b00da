package watch

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// partitions holds the records of a watch that keeps only some namespaces. Each
// of those is a source of its own, and they come and go while the watch runs.
//
// A namespace of which the watch has let no object pass is complete as soon as
// it is kept. Any other needs a list of its own: see backfill.go.
type partitions[R Record[R]] struct {
	set  *Set[R]
	spec Spec[R]
	// ctx is the set's, and bounds the backfills.
	ctx       context.Context
	backfills sync.WaitGroup

	mu   sync.Mutex
	kept map[string]*partition[R]
	// missed holds the namespaces of which an object was let pass since the last list began.
	missed map[string]bool
	// listed counts the objects of each namespace while a list is under way, and is otherwise nil.
	listed map[string]int
	state  State
	cause  string
}

// partition is one namespace. The lock of partitions guards it.
type partition[R Record[R]] struct {
	store[R]
	// complete is true while its records follow the watch.
	complete bool
	// trimAt is the number of records at which Spec.Trim is next called.
	trimAt int
	backfill[R]
}

func newPartitions[R Record[R]](ctx context.Context, set *Set[R], spec Spec[R]) *partitions[R] {
	return &partitions[R]{set: set, spec: spec, ctx: ctx, kept: map[string]*partition[R]{}, missed: map[string]bool{}, listed: map[string]int{}, state: Listing}
}

// keep makes the namespaces that are kept those given.
func (p *partitions[R]) keep(namespaces []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for namespace, part := range p.kept {
		if _, wanted := slices.BinarySearch(namespaces, namespace); !wanted {
			p.empty(part, Stopped)
			delete(p.kept, namespace)
			p.missed[namespace] = true
		}
	}
	for _, namespace := range namespaces {
		if p.kept[namespace] != nil {
			continue
		}
		part := &partition[R]{store: store[R]{source: p.spec.Source(), sink: p.set.sink}}
		part.source.Namespace, p.kept[namespace] = namespace, part
		if p.state.failing() {
			part.report(p.state, p.cause)
		} else if p.listed != nil {
			part.report(Listing, "")
		}
		if p.listed == nil {
			p.fill(part, nil)
		}
	}
}

func (p *partitions[R]) beginList() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.missed, p.listed = map[string]bool{}, map[string]int{}
	for _, part := range p.kept {
		part.stopBackfill()
	}
}

func (p *partitions[R]) admits(namespace string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	admitted := p.kept[namespace] != nil
	if admitted && p.listed != nil {
		p.listed[namespace]++
		admitted = p.spec.Limit.allows(p.listed[namespace])
	}
	if !admitted {
		p.missed[namespace] = true
	}
	return admitted
}

func (p *partitions[R]) put(name types.NamespacedName, record R) {
	p.mu.Lock()
	defer p.mu.Unlock()
	part := p.kept[name.Namespace]
	if part == nil {
		return
	}
	if !part.complete {
		part.note(name, record)
		return
	}
	size := len(part.records)
	if _, held := part.records[name]; held && isNone(record) {
		size--
	} else if !held && !isNone(record) {
		size++
	}
	if !p.spec.Limit.resize(name.Namespace, len(part.records), size) {
		p.overflow(part, size)
		return
	}
	if part.put(name, record); p.spec.Trim != nil && size >= part.trimAt {
		p.install(part, maps.Clone(part.records), size)
	}
}

func (p *partitions[R]) remove(name types.NamespacedName) {
	var none R
	p.put(name, none)
}

func (p *partitions[R]) replace(listed map[types.NamespacedName]R, state State) {
	byNamespace := map[string]map[types.NamespacedName]R{}
	for name, record := range listed {
		if byNamespace[name.Namespace] == nil {
			byNamespace[name.Namespace] = map[types.NamespacedName]R{}
		}
		byNamespace[name.Namespace][name] = record
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state, p.listed = state, nil
	for namespace, part := range p.kept {
		if state == Stopped {
			p.empty(part, Stopped)
		} else {
			p.fill(part, byNamespace[namespace])
		}
	}
}

// fill gives a namespace what the watch has seen of it, unless some is missing.
func (p *partitions[R]) fill(part *partition[R], seen map[types.NamespacedName]R) {
	if !p.missed[part.source.Namespace] {
		p.install(part, seen, len(seen))
		return
	}
	if part.complete = false; part.state != OverLimit && !p.state.failing() {
		part.report(Listing, "")
	}
	part.needs = 0 // deletions may have been missed
	p.startBackfill(part)
}

// install replaces a namespace's records with a list that had the given size.
func (p *partitions[R]) install(part *partition[R], records map[types.NamespacedName]R, size int) {
	if records == nil {
		records = map[types.NamespacedName]R{}
	}
	if p.spec.Trim != nil {
		if len(records) >= trimFrom {
			p.spec.Trim(records, trimFrom/2)
		}
		size, part.trimAt = len(records), max(trimFrom, 2*len(records))
	}
	if !p.spec.Limit.resize(part.source.Namespace, len(part.records), size) {
		p.overflow(part, size)
		return
	}
	part.stopBackfill()
	part.rest = 0
	if part.complete = true; p.state.failing() {
		part.report(p.state, p.cause)
	}
	part.replace(records, p.state)
}

// overflow gives up a namespace that needs more records than the limit leaves.
func (p *partitions[R]) overflow(part *partition[R], size int) {
	p.empty(part, OverLimit)
	part.needs, part.rest = size, min(max(2*part.rest, roomInterval), longestRest)
	p.startBackfill(part)
}

func (p *partitions[R]) empty(part *partition[R], state State) {
	part.stopBackfill()
	p.spec.Limit.resize(part.source.Namespace, len(part.records), 0)
	part.complete = false
	part.replace(nil, state)
}

func (p *partitions[R]) report(state State, cause string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state == p.state {
		return
	}
	p.state, p.cause = state, cause
	for _, part := range p.kept {
		if part.complete || state.failing() && part.state != OverLimit {
			part.report(state, cause)
		}
	}
}

func (p *partitions[R]) current() State { //nolint:unused // It is called through keeper, which the linter cannot follow.
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// halt returns once no backfill runs.
func (p *partitions[R]) halt() {
	p.mu.Lock()
	for _, part := range p.kept {
		part.stopBackfill()
	}
	p.mu.Unlock()
	p.backfills.Wait()
}
