package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// clockTick is the unit of CPU time in /proc, on every architecture.
const clockTick = 10 * time.Millisecond

// usage is what a process has used since it started.
type usage struct {
	cpu     time.Duration
	peakMiB float64
}

// readUsage takes the peak from VmHWM, which starts afresh at exec. The one in rusage is inherited.
func readUsage(pid int) (usage, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return usage{}, err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return usage{}, err
	}
	return parseUsage(string(stat), string(status))
}

func parseUsage(stat, status string) (usage, error) {
	// The program's name, in brackets, may hold spaces. utime and stime are the 12th and 13th fields after it.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 13 {
		return usage{}, fmt.Errorf("too few fields in %q", stat)
	}
	var user, system, peak int64
	if _, err := fmt.Sscan(fields[11]+" "+fields[12]+" "+procField(status, "VmHWM"), &user, &system, &peak); err != nil {
		return usage{}, fmt.Errorf("reading CPU time and VmHWM: %w", err)
	}
	return usage{cpu: time.Duration(user+system) * clockTick, peakMiB: float64(peak) / 1024}, nil
}

func procField(text, name string) string {
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func describeMachine() (string, error) {
	cpu, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return "", err
	}
	memory, err := os.ReadFile("/proc/meminfo")
	if err != nil {
		return "", err
	}
	var kib float64
	if _, err := fmt.Sscan(procField(string(memory), "MemTotal"), &kib); err != nil {
		return "", fmt.Errorf("reading MemTotal: %w", err)
	}
	model := cmp.Or(procField(string(cpu), "model name"), runtime.GOARCH)
	return fmt.Sprintf("%d cores (%s) and %.0f GiB, shared by the servers and the subject", runtime.NumCPU(), model, kib/(1<<20)), nil
}
