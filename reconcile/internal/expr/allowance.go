package expr

import (
	"fmt"
	"time"
)

const (
	maxPrograms    = 4096
	maxSourceBytes = 256 << 10
	maxCompileTime = 5 * time.Second

	// Roughly the most that a program keeps in memory.
	bytesPerProgram    = 16 << 10
	bytesPerSourceByte = 100
)

var (
	errPrograms    = fmt.Errorf("exceeds the limit of %d different expressions in an object; use forEach", maxPrograms)
	errSourceBytes = fmt.Errorf("exceeds the length limit of all of an object's expressions (%d KiB)", maxSourceBytes>>10)
	errCompileTime = fmt.Errorf("exceeds the time limit for compiling all of an object's expressions (%s)", maxCompileTime)
)

// Allowance bounds the compiling of one object's expressions. One that is
// repeated counts once. The zero value is full, and is not safe for concurrent use.
type Allowance struct {
	programs    map[programKey]*program
	sourceBytes int
	elapsed     time.Duration
}

type programKey struct {
	env    *environment
	source string
}

// Within returns a scope with the same names that draws on an allowance.
func (s *Scope) Within(a *Allowance) *Scope {
	return &Scope{environment: s.environment, allowance: a}
}

// Footprint estimates the bytes of memory that the compiled expressions take.
func (a *Allowance) Footprint() int {
	return len(a.programs)*bytesPerProgram + a.sourceBytes*bytesPerSourceByte
}

func (a *Allowance) compile(env *environment, source string) (*program, error) {
	if a == nil {
		return env.compile(source)
	}
	key := programKey{env, source}
	switch {
	case a.programs[key] != nil:
		return a.programs[key], nil
	case len(a.programs) == maxPrograms:
		return nil, errPrograms
	case a.sourceBytes+len(source) > maxSourceBytes:
		return nil, errSourceBytes
	case a.elapsed > maxCompileTime:
		return nil, errCompileTime
	case a.programs == nil:
		a.programs = map[programKey]*program{}
	}
	started := time.Now()
	p, err := env.compile(source)
	if err != nil {
		return nil, err
	}
	a.programs[key] = p
	a.sourceBytes += len(source)
	a.elapsed += min(time.Since(started), longestStep)
	return p, nil
}
