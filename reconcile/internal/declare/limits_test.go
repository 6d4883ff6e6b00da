package declare

import (
	"fmt"
	"strings"
	"testing"
)

// numbered joins n copies of format, each with its number.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// filled declares ConfigMaps whose JSON has exactly so many bytes.
func filled(instances, bytes int) string {
	const overhead = len(`{"apiVersion":"v1","data":{"a":""},"kind":"ConfigMap"}`)
	return fmt.Sprintf("children: [{name: a, forEach: {expression: lists.range(%d)}, template: {apiVersion: v1, kind: ConfigMap, data: {a: %s}}}]",
		instances, strings.Repeat("x", bytes-overhead))
}

func TestLimitsAreMetExactly(t *testing.T) {
	children := func(n int) string { return "children: [" + numbered(n, "{name: c%d, job: {image: x}},") + "]" }
	groups := func(n int) string { return "groups: [" + numbered(n, "{name: g%d},") + "]" }
	one := func(fields string) string { return "children: [{name: a, job: {image: x}, " + fields + "}]" }
	twoSteps := func(second int) string {
		return fmt.Sprintf("children: [{name: a, job: {image: x}}, {name: b, job: {image: x}, forEach: {expression: lists.range(%d)}}]", second)
	}
	job := func(bytes int) string {
		const overhead = len(`{"apiVersion":"batch/v1","kind":"Job","metadata":{},"spec":{"backoffLimit":0,` +
			`"template":{"metadata":{},"spec":{"containers":[{"image":"","name":"a"}],"restartPolicy":"Never"}}}}`)
		return "children: [{name: a, job: {image: " + strings.Repeat("x", bytes-overhead) + "}}]"
	}
	for name, c := range map[string]struct{ below, above, want string }{
		"children":          {children(256), children(257), "limit is 256"},
		"groups":            {groups(256), groups(257), "limit is 256"},
		"instances":         {filled(2000, 100), filled(2001, 100), "limit of 2000"},
		"instances, summed": {twoSteps(1999), twoSteps(2000), "limit of 2000"},
		"template":          {filled(1, 256<<10), filled(1, 256<<10+1), "limit is 256 KiB"},
		"job":               {job(256 << 10), job(256<<10 + 1), "limit is 256 KiB"},
		// The budget of the expressions counts the items too, and is a few bytes the stricter.
		"parent":          {filled(256, 128<<10-8), filled(256, 128<<10+1), "32 MiB"},
		"retries":         {one("retries: 100"), one("retries: 101"), "limit is 0 to 100"},
		"every":           {one("repeat: {every: 1s}"), one("repeat: {every: 999999999ns}"), "at least 1s"},
		"every, computed": {one("repeat: {every: '${= 1000 }ms'}"), one("repeat: {every: '${= 999 }ms'}"), "at least 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := expand(t, "etl", c.below); err != nil {
				t.Errorf("just within: %v", err)
			}
			if _, err := expand(t, "etl", c.above); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("just past: got %v, want %q", err, c.want)
			}
		})
	}
}

func TestDeclarationsFarPastALimitNameIt(t *testing.T) {
	each := func(children int, expression string) string {
		return "children: [" + numbered(children, `{name: c%d, job: {image: x}, forEach: {expression: "`+expression+`"}},`) + "]"
	}
	doubled := func(seed string, times int) string {
		return "[" + seed + "]" + strings.Repeat(".map(x, x + x)", times) + "[0]"
	}
	args := func(words string) string { return "children: [{name: a, job: {image: x, args: ['" + words + "']}}]" }
	volumes := `{image: x, volumes: "${= ` + doubled("[null]", 18) + ` }"}`
	for name, c := range map[string]struct{ spec, want string }{
		"many items":        {each(1, "lists.range(500000)"), "limit"},
		"millions of items": {each(1, "lists.range(5000000)"), "limit"},
		"doubled items":     {each(1, doubled("[1]", 40)), "limit"},
		"doubled text":      {args("${= " + doubled(`"a"`, 40) + " }"), "limit"},
		"heavy items":       {each(256, "["+doubled("[{}]", 15)+"]"), "items of forEach take more than the limit of 32 MiB"},
		"largest children":  {filled(2000, 256<<10), "32 MiB"},
		"empty volumes":     {"{defaults: " + volumes + ", groups: [{name: g, defaults: " + volumes + "}], children: [{name: a, group: g, job: " + volumes + "}]}", "256 KiB"},
		"many expressions":  {args(numbered(130_000, "${=%d}")), "limit"},
		"long expressions":  {args(numbered(180, "${= size(["+strings.Repeat("1,", 4000)+"%d]) }")), "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := expand(t, "etl", c.spec); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
