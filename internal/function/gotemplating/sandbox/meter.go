package sandbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/monoplane/monoplane/internal/function"
)

// The limits of one text, and of one run. docs/functions/go-templating.md states them.
const (
	mebibyte = 1 << 20

	maxSource  = 2 * mebibyte
	maxActions = 20_000
	// maxVariables counts each $. The parser finds a variable by going through all the others.
	maxVariables = 50_000

	// A step is about a tenth of a microsecond of work. Unlike time, steps give the same verdict on a busy machine.
	maxSteps = 10_000_000
	// maxTime catches the work that steps price too low.
	maxTime = 10 * time.Second
	// maxMemory counts everything that a run makes, including what it has let go of.
	maxMemory     = 256 * mebibyte
	maxValue      = 16 * mebibyte
	maxValueDepth = 200
	maxOutput     = 8 * mebibyte
	maxNesting    = 2000
	// maxPattern bounds regular expressions, version constraints and private keys, which are slow to read.
	maxPattern = 16 << 10
)

// ErrInterrupted is wrapped by the error of a run that ran out of time, or whose context ended.
var ErrInterrupted = errors.New("the template was stopped")

// A limitError says which limit a template went past.
type limitError string

func (e limitError) Error() string { return string(e) }

func limitf(format string, args ...any) error { return limitError(fmt.Sprintf(format, args...)) }

var (
	errSource     = limitf("the template is past the limit of %d MiB, %d actions or %d $ signs; split it between steps", maxSource/mebibyte, maxActions, maxVariables)
	errSteps      = limitf("the template does more work than the limit of %d million steps; look for a runaway loop", maxSteps/1_000_000)
	errTime       = limitf("it ran for longer than the limit of %s", maxTime)
	errMemory     = limitf("the template makes more data than the limit of %d MiB; look for a value that grows in a loop", maxMemory/mebibyte)
	errValue      = limitf("a value is larger than the limit of %d MiB", maxValue/mebibyte)
	errValueDepth = limitf("a value contains itself, or is nested deeper than the limit of %d levels", maxValueDepth)
	errOutput     = limitf("the output is larger than the limit of %d MiB", maxOutput/mebibyte)
	errNesting    = limitf("templates and blocks are nested deeper than the limit of %d levels; look for endless recursion", maxNesting)
	errPattern    = limitf("a pattern or key is longer than the limit of %d KiB", maxPattern>>10)
)

// A meter holds what one run has used. Its methods panic at a limit: they are called from a template's functions,
// whose panics text/template turns into errors with a position.
type meter struct {
	ctx                    context.Context
	heavy                  func()
	steps, memory, nesting int
}

// work pays for steps. Prices are float64 so that a product of a template's numbers cannot overflow.
func (m *meter) work(steps float64) {
	if steps > float64(maxSteps-m.steps) {
		panic(errSteps)
	}
	m.steps += int(max(steps, 0))
	if err := m.interruption(); err != nil {
		panic(err)
	}
}

// allocate pays for one value.
func (m *meter) allocate(bytes float64) {
	fit(bytes)
	if err := m.grow(int(max(bytes, 0))); err != nil {
		panic(err)
	}
}

// grow counts bytes that the run makes.
func (m *meter) grow(bytes int) error {
	if m.memory += bytes; m.memory > maxMemory {
		return errMemory
	}
	if m.memory > function.HeavyBytes {
		m.heavy()
		return m.interruption()
	}
	return nil
}

func (m *meter) interruption() error {
	if m.ctx.Err() != nil {
		return fmt.Errorf("%w: %w", ErrInterrupted, context.Cause(m.ctx))
	}
	return nil
}

// fit refuses a value that would be too large, before it is made.
func fit(bytes float64) {
	if bytes > maxValue {
		panic(errValue)
	}
}
