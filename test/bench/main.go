// Bench measures Brood and its baselines, and prints the results as Markdown.
//
// Every subject is a process that talks straight to a real API server, and is
// measured from outside: time by a watch on the parents, writes by the server's
// audit log, CPU and memory by the kernel. A time counts only once the watch
// shows the status that the benchmark expects. A wrong status fails the run; a
// missed target does not. It runs on Linux only.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"brood.dev/brood/test/internal/checkout"
)

// scenario runs on a cluster of its own.
type scenario func(context.Context, *cluster) (*report, error)

var scenarios = map[string]scenario{
	"fields":    fields,
	"declared":  declared,
	"events":    events,
	"large":     large,
	"limits":    limits,
	"noisy":     noisy,
	"rounds":    rounds,
	"selectors": selectors,
	"standard":  standard,
	"tenants":   tenants,
	"why":       why,
}

type options struct {
	scenarios     []string
	subjects      []subject
	scale         float64
	rounds, rate  int
	bin, profiles string
	timeout       time.Duration
}

// scaled returns a size of the workload, after --scale.
func (o options) scaled(n int) int { return max(2, int(float64(n)*o.scale)) }

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	o, err := parseFlags()
	for i := 0; err == nil && i < len(o.scenarios); i++ {
		err = run(ctx, o, o.scenarios[i])
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() (o options, err error) {
	root, err := checkout.Root()
	if err != nil {
		return o, err
	}
	known := strings.Join(slices.Sorted(maps.Keys(scenarios)), ",")
	names := flag.String("scenarios", "standard", "any of "+known)
	ids := flag.String("subjects", subjectIDs(), "which to run, of those that a scenario has")
	flag.Float64Var(&o.scale, "scale", 1, "multiplies the number of objects; the targets are meant for 1")
	flag.IntVar(&o.rounds, "rounds", 3, "how often each subject runs; figures are medians")
	flag.IntVar(&o.rate, "rate", 200, "changes a second to the busy parent's children")
	flag.StringVar(&o.bin, "bin", filepath.Join(root, "bin"), "`folder` of brood, and of the baselines under bench/")
	flag.StringVar(&o.profiles, "profiles", "", "save Brood's CPU and heap profiles, from further runs, in this `folder`")
	flag.DurationVar(&o.timeout, "timeout", 5*time.Minute, "how long a status may stay wrong")
	flag.Parse()
	switch {
	case runtime.GOOS != "linux":
		return o, errors.New("the benchmark reads /proc: run it on Linux")
	case flag.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: see --help", flag.Arg(0))
	case o.scale <= 0 || o.rounds < 1 || o.rate < 1:
		return o, errors.New("--scale, --rounds and --rate must be more than 0")
	}
	o.scenarios = strings.Split(*names, ",")
	for _, name := range o.scenarios {
		if scenarios[name] == nil {
			return o, fmt.Errorf("no scenario %q: use any of %s", name, known)
		}
	}
	if o.subjects, err = parseSubjects(*ids); err != nil || o.profiles == "" {
		return o, err
	}
	return o, os.MkdirAll(o.profiles, 0o750)
}

func run(ctx context.Context, o options, name string) (err error) {
	began := time.Now()
	log.Printf("%s: starting a control plane", name)
	c, err := startCluster(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.stop()) }()
	machine, err := describeMachine()
	if err != nil {
		return err
	}
	r, err := scenarios[name](ctx, c)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	fmt.Printf("## Scenario `%s`\n\nKubernetes %s on %s, built with %s.\n\n%s\n", name, c.version, machine, runtime.Version(), r)
	log.Printf("%s: took %s", name, time.Since(began).Round(time.Second))
	return nil
}
