package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

var errNoJournal = errors.New("this is no journal, or its first line is missing: give the whole file that --journal wrote")

// Read folds a journal into the world as its writer last saw it. A line that a
// crash tore is passed over: that is the last one, or one before a start line.
func Read(from io.Reader) (family.World, error) {
	// A journal from a bug report may have been through an editor or PowerShell.
	lines := bufio.NewReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))
	var f fold
	var torn error
	for number := 1; ; number++ {
		text, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return family.World{}, err
		}
		if len(bytes.TrimSpace(text)) > 0 {
			var l line
			malformed := json.Unmarshal(text, &l)
			switch {
			case malformed != nil && torn == nil:
				torn = fmt.Errorf("line %d is damaged (%w), and the lines after it depend on it: cut the file there", number, malformed)
			case malformed != nil: // a second crash tore the start line too
			case torn != nil && l.Start == nil:
				return family.World{}, torn
			default:
				torn = nil
				if err := f.apply(l); err != nil {
					return family.World{}, fmt.Errorf("line %d: %w", number, err)
				}
			}
		}
		if err != nil {
			return f.result()
		}
	}
}

type fold struct {
	index *index.Index
	world family.World
}

func (f *fold) result() (family.World, error) {
	if f.index == nil {
		return family.World{}, errNoJournal
	}
	f.world.Snapshot = f.index.Snapshot()
	return f.world, nil
}

func (f *fold) apply(l line) error {
	if l.Time.After(f.world.Now) {
		f.world.Now = l.Time
	}
	switch {
	case l.Start != nil && l.Start.FormatVersion != formatVersion:
		return fmt.Errorf("the journal has format %d, and this Brood reads %d: use the Brood that wrote it", l.Start.FormatVersion, formatVersion)
	case l.Start != nil:
		*f = fold{index: index.New(), world: family.World{Now: l.Time, Catalog: &watch.Catalog{}}}
	case f.index == nil:
		return errNoJournal
	case l.Kinds != nil:
		return f.setKinds(*l.Kinds)
	case l.Event != nil:
		return f.applyEvent(l)
	}
	return nil
}

func (f *fold) setKinds(kinds []kind) error {
	f.world.Kinds = nil
	for _, k := range kinds {
		program, err := parentkind.Compile(k.ParentKind)
		if err != nil {
			return fmt.Errorf("ParentKind %s: %w", k.ParentKind.Name, err)
		}
		f.world.Kinds = append(f.world.Kinds, &parentkind.Kind{Binding: k.Binding, Program: program})
	}
	return nil
}

func (f *fold) applyEvent(l line) error {
	event := index.Event{Source: l.Event.Source, Time: l.Time, State: l.Event.State, Cause: l.Event.Cause}
	for _, r := range l.Event.Delete {
		event.Changes = append(event.Changes, watch.Change[index.Row]{Old: r.unwrap()})
	}
	for _, r := range l.Event.Put {
		event.Changes = append(event.Changes, watch.Change[index.Row]{New: r.unwrap()})
	}
	if slices.Contains(event.Changes, watch.Change[index.Row]{}) {
		return errors.New("an event has a row of no known sort: use the Brood that wrote the journal")
	}
	f.index.Apply(event)
	return nil
}
