package hook

import (
	"fmt"
	"maps"
	"slices"
)

// merge returns an observed value with what is desired in it, and without what
// was last desired and no longer is. All else, which others have added, stays.
// It knows no schema and changes none of its arguments, but shares values with them.
func merge(observed, last, desired any) any {
	switch observed := observed.(type) {
	case map[string]any:
		if wanted, ok := desired.(map[string]any); ok || desired == nil {
			before, _ := last.(map[string]any)
			return mergeFields(observed, before, wanted)
		}
	case []any:
		if wanted, ok := desired.([]any); ok || desired == nil {
			before, _ := last.([]any)
			if key := identifyingField(slices.Concat(observed, before, wanted)); key != "" {
				return mergeItems(key, observed, before, wanted)
			}
		}
	}
	return desired
}

func mergeFields(observed, last, desired map[string]any) map[string]any {
	merged := make(map[string]any, len(observed)+len(desired))
	maps.Copy(merged, observed)
	for name := range last {
		delete(merged, name)
	}
	for name, value := range desired {
		// The server stores no null, so one would be a difference for ever.
		if merged[name] = merge(observed[name], last[name], value); merged[name] == nil {
			delete(merged, name)
		}
	}
	return merged
}

// mergeItems keeps the observed order, and puts new items last.
func mergeItems(key string, observed, last, desired []any) []any {
	observedIDs, observedItems := byID(key, observed)
	desiredIDs, desiredItems := byID(key, desired)
	_, lastItems := byID(key, last)
	items := mergeFields(observedItems, lastItems, desiredItems)
	merged := make([]any, 0, len(items))
	for _, id := range append(observedIDs, desiredIDs...) {
		if item, kept := items[id]; kept {
			merged = append(merged, item)
			delete(items, id)
		}
	}
	return merged
}

// byID numbers the items that share a key, as variables in env and ports of two protocols may.
func byID(key string, list []any) (ids []string, items map[string]any) {
	items, seen := make(map[string]any, len(list)), map[string]int{}
	for _, item := range list {
		fields, _ := item.(map[string]any)
		value := fmt.Sprint(fields[key])
		id := fmt.Sprint(seen[value], "/", value)
		seen[value]++
		ids, items[id] = append(ids, id), item
	}
	return ids, items
}

// identifyingField returns the first of the fields by which Metacontroller tells
// a list's items apart that all the given ones have. Other lists are replaced whole.
func identifyingField(items []any) string {
	for _, key := range []string{"containerPort", "port", "mountPath", "name", "uid", "ip", "path"} {
		lacks := func(item any) bool {
			fields, _ := item.(map[string]any)
			return fields[key] == nil
		}
		if len(items) > 0 && !slices.ContainsFunc(items, lacks) {
			return key
		}
	}
	return ""
}
