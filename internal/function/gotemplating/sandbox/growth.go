package sandbox

import (
	"math"
	"reflect"
	"strings"
)

// This file prices the functions that can make much more than they are given.

// produce refuses a result that would be too large, and pays for the work of writing it.
func (m *meter) produce(bytes float64) {
	fit(bytes)
	m.work(bytes / bytesPerStep)
}

func repeats(m *meter, args arguments) { m.produce(args.number(0) * args.length(1)) }

func pads(m *meter, args arguments) {
	m.produce(args.length(1) + args.number(0)*float64(1+strings.Count(args.text(1), "\n")))
}

func replaces(m *meter, args arguments) {
	count := float64(strings.Count(args.text(2), args.text(0)))
	m.produce(args.length(2) + count*args.length(1))
	m.work(count / 4)
}

func joins(m *meter, args arguments) {
	m.produce(m.measure(args[1]).bytes + args.length(0)*ownBytes(args[1])/elementBytes)
}

func wraps(m *meter, args arguments) {
	// Any two lines together are longer than the width.
	lines := 2 * args.length(2) / max(args.number(0), 1)
	m.produce(args.length(2) + lines*args.length(1))
	m.work(lines)
}

func splits(m *meter, args arguments) {
	text := args.text(len(args) - 1)
	parts := float64(strings.Count(text, args.text(0)))
	if len(args) == 3 && args.number(1) >= 0 {
		parts = min(parts, args.number(1))
	}
	m.produce(parts * entryBytes)
	m.work(float64(len(text)) / bytesPerStep)
}

func randomText(m *meter, args arguments) {
	fit(args.number(0))
	m.work(20 * args.number(0))
}

// formats prices printf. A width pads every element of a list, and an index lets each verb print the same argument.
func formats(m *meter, args arguments) {
	given := m.measureAll(args[1:])
	var verbs, padding float64
	indexed := false
	for _, rest, found := strings.Cut(args.text(0), "%"); found; _, rest, found = strings.Cut(rest, "%") {
		flags := rest[:len(rest)-len(strings.TrimLeft(rest, "+-# 0123456789.*[]"))]
		rest = strings.TrimPrefix(rest[len(flags):], "%")
		verbs++
		indexed = indexed || strings.Contains(flags, "[")
		padding += widthOf(flags, args)
		if strings.Count(flags, "[") > strings.Count(flags, "]") {
			// Package fmt skips to the next ], wherever it is, and reads a width from there.
			padding += 2 * maxWidth
		}
	}
	if indexed {
		given.bytes *= verbs
	}
	m.produce(args.length(0) + given.bytes + padding*(given.values+given.octets))
}

// maxWidth is the largest width or precision that package fmt reads.
const maxWidth = 1e7

func widthOf(flags string, args arguments) float64 {
	var total, number float64
	for _, flag := range flags {
		if '0' <= flag && flag <= '9' {
			number = min(10*number+float64(flag-'0'), maxWidth)
			continue
		}
		total, number = total+number, 0
		if flag == '*' {
			total += largestInteger(args)
		}
	}
	return total + number
}

// largestInteger bounds what a * can stand for. Package fmt ignores one above a million.
func largestInteger(args arguments) (largest float64) {
	for _, argument := range args {
		var number float64
		if value := reflect.ValueOf(argument); value.CanInt() {
			number = math.Abs(float64(value.Int()))
		} else if value.CanUint() {
			number = float64(value.Uint())
		}
		if number <= 1e6 {
			largest = max(largest, number)
		}
	}
	return largest
}

func countsUntil(m *meter, args arguments) {
	if len(args) == 1 {
		m.produce(math.Abs(args.number(0)) * elementBytes)
	} else {
		m.produce(countOf(args.number(0), args.number(1), args.number(2)) * elementBytes)
	}
}

func countsSequence(m *meter, args arguments) {
	var count float64
	switch len(args) {
	case 1:
		count = countOf(0, math.Abs(args.number(0)), 1)
	case 2:
		count = countOf(min(args.number(0), args.number(1)), max(args.number(0), args.number(1)), 1)
	case 3:
		count = countOf(args.number(0), args.number(2), args.number(1))
	}
	m.produce(count * entryBytes)
}

func countOf(start, stop, step float64) float64 {
	if step == 0 {
		return 0
	}
	// Near the end of int64, Sprig's counter overflows and never reaches the stop.
	if math.Abs(start)+math.Abs(stop)+math.Abs(step) > 1<<53 {
		return math.Inf(1)
	}
	return max((stop-start)/step, 0)
}
