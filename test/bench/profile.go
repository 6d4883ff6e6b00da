package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"

	"brood.dev/brood/test/internal/process"
)

// profiler saves the profiles of one Brood. Its runs are apart from the measured ones, which it would slow.
type profiler struct {
	*trial
	url, prefix string
}

// profile gives do a Brood that serves profiles and has not been started, if --profiles is set.
func (c *cluster) profile(ctx context.Context, s subject, scenario string, do func(context.Context, profiler) error) error {
	if c.profiles == "" || !s.isBrood() {
		return nil
	}
	addr, err := process.FreeAddress()
	if err != nil {
		return err
	}
	return c.try(ctx, s, "profiling", func(ctx context.Context, t *trial) error {
		t.args = []string{"--pprof-bind-address=" + addr.String()}
		return do(ctx, profiler{t, "http://" + addr.String() + "/debug/pprof/", filepath.Join(c.profiles, scenario+"-"+s.id)})
	})
}

// during saves a CPU profile of work, which is expected to take about so many seconds, and then the heap.
func (p profiler) during(ctx context.Context, name string, seconds float64, work func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	saved := make(chan error, 1)
	go func() {
		// Brood may not listen yet.
		saved <- p.retry(ctx, func() error {
			return p.save(ctx, fmt.Sprint("profile?seconds=", int(math.Ceil(seconds*1.2))), name+"-cpu")
		})
	}()
	if err := work(); err != nil {
		return err
	}
	return cmp.Or(<-saved, p.save(ctx, "heap?gc=1", name+"-heap"))
}

func (p profiler) coldStart(ctx context.Context, seconds float64) error {
	return p.during(ctx, "start", seconds, func() error {
		_, err := p.start(ctx)
		return err
	})
}

func (p profiler) save(ctx context.Context, path, name string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %s", request.URL, response.Status, data)
	}
	return os.WriteFile(p.prefix+"-"+name+".pprof", data, 0o600)
}
