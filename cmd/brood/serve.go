package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/pprof"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// off is the address that turns an endpoint off.
const off = "0"

type endpoint struct {
	flag, address string
	routes        map[string]http.HandlerFunc
}

func endpoints(f *flags, metrics prometheus.Gatherer, synced func() bool) []endpoint {
	// Neither probe asks the API server: restarting Brood cannot fix an outage,
	// and would throw away the index.
	alive := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }
	ready := func(w http.ResponseWriter, r *http.Request) {
		if synced() {
			alive(w, r)
		} else {
			http.Error(w, "the first lists have not finished, or no parents can be read", http.StatusServiceUnavailable)
		}
	}
	return []endpoint{
		{"--health-probe-bind-address", f.probeAddress, map[string]http.HandlerFunc{"/healthz": alive, "/readyz": ready}},
		{"--metrics-bind-address", f.metricsAddress, map[string]http.HandlerFunc{
			"/metrics": promhttp.HandlerFor(metrics, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP,
		}},
		{"--pprof-bind-address", f.pprofAddress, map[string]http.HandlerFunc{
			"/debug/pprof/": pprof.Index, "/debug/pprof/profile": pprof.Profile, "/debug/pprof/trace": pprof.Trace,
		}},
	}
}

// serve listens for each endpoint; those with one address share it. The
// function that it returns closes them all and waits.
func serve(ctx context.Context, endpoints []endpoint) (func(), error) {
	var servers []*http.Server
	var serving sync.WaitGroup
	stop := func() {
		for _, server := range servers {
			_ = server.Close() // the process is ending
		}
		serving.Wait()
	}
	muxes := map[string]*http.ServeMux{}
	for _, e := range endpoints {
		if e.address == off || e.address == "" {
			continue
		}
		if muxes[e.address] == nil {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.address)
			if err != nil {
				stop()
				return nil, fmt.Errorf("%w: give %s a free HOST:PORT, or 0 to turn it off", err, e.flag)
			}
			muxes[e.address] = http.NewServeMux()
			server := &http.Server{Handler: muxes[e.address], ReadHeaderTimeout: 10 * time.Second}
			servers = append(servers, server)
			serving.Go(func() { _ = server.Serve(listener) })
		}
		for path, handler := range e.routes {
			muxes[e.address].Handle(path, handler)
		}
	}
	return stop, nil
}
