package sandbox

import (
	"reflect"

	"github.com/monoplane/monoplane/internal/function"
)

// This file prices the functions that make about as much as they are given.

func newValue(m *meter, result any) any {
	m.allocate(ownBytes(result))
	return result
}

func newStructure(m *meter, result any) any {
	made := m.measure(result)
	m.allocate(made.bytes)
	if err := m.grow(int(made.maps) * mapBytes); err != nil {
		panic(err)
	}
	return result
}

func copyResult(m *meter, result any) any {
	newStructure(m, result)
	if result == nil || reflect.ValueOf(result).IsZero() {
		return result
	}
	return function.Copy(result)
}

func (m *meter) measureAll(args arguments) size { return m.measure([]any(args)) }

// keysOnly is for a function that never looks inside its arguments, which may be of any size or contain themselves.
// It may hash or compare those that are text.
func keysOnly(m *meter, args arguments) {
	var bytes float64
	for i := range args {
		bytes += args.length(i)
	}
	m.work(bytes / (16 * bytesPerStep))
}

func setEntry(m *meter, args arguments) {
	keysOnly(m, args)
	m.allocate(entryBytes)
}

// sliceBounds measures the bounds because Sprig prints a value that it cannot read as a number.
func sliceBounds(m *meter, args arguments) { m.measureAll(args[1:]) }

func dictKeys(m *meter, args arguments) {
	for i := 0; i < len(args); i += 2 {
		key := m.measure(args[i])
		if _, isText := args[i].(string); !isText {
			m.allocate(key.bytes)
		}
	}
}

func elementsOf(args arguments) (bytes float64) {
	for _, argument := range args {
		if _, isText := argument.(string); isText {
			bytes += elementBytes
		} else {
			bytes += ownBytes(argument)
		}
	}
	return bytes
}

func copiesElements(m *meter, args arguments) {
	bytes := elementsOf(args)
	m.allocate(bytes)
	m.work(bytes / (4 * elementBytes))
}

func sortsKeys(m *meter, args arguments) {
	copiesElements(m, args)
	m.work(elementsOf(args) / elementBytes)
}

func chunks(m *meter, args arguments) {
	copiesElements(m, args)
	m.allocate(2 * elementsOf(args) / max(args.number(0), 1))
}

// reads is for a function that goes through all of its arguments, that many times slower than a copy does.
func reads(slowness float64) func(*meter, arguments) {
	return func(m *meter, args arguments) {
		m.work((slowness - 1) * m.measureAll(args).bytes / bytesPerStep)
	}
}

// takes is for a function that is slow whatever it is given.
func takes(steps float64) func(*meter, arguments) {
	return func(m *meter, args arguments) {
		m.measureAll(args)
		m.work(steps)
	}
}

func indents(m *meter, args arguments) {
	given := m.measureAll(args)
	fit(given.levels * indentBytes)
	m.work(15*(given.values+given.octets) + given.bytes/4)
}

func parses(m *meter, args arguments) { m.work(50 + args.length(0)/2) }

func versions(m *meter, args arguments) {
	for i := range args {
		if args.length(i) > maxPattern {
			panic(errPattern)
		}
		m.work(20 * args.length(i))
		m.allocate(args.length(i))
	}
}

// decimals pays for exact arithmetic, whose numbers get longer with each argument.
func decimals(m *meter, args arguments) {
	m.measureAll(args)
	m.work(20 * float64(len(args)) * float64(len(args)))
}

func trimsSet(m *meter, args arguments) {
	m.work((1 + args.length(0)/bytesPerStep) * args.length(1) / bytesPerStep)
}

func comparesPairs(m *meter, args arguments) {
	m.work(ownBytes(args[0]) / elementBytes * m.measureAll(args).bytes / (8 * bytesPerStep))
}

func comparesWithEach(m *meter, args arguments) {
	m.measureAll(args[1:])
	m.work(float64(len(args)) * m.measure(args[0]).bytes / bytesPerStep)
}

func usesKey(m *meter, args arguments) {
	for i := range args {
		if args.length(i) > maxPattern {
			panic(errPattern)
		}
	}
	takes(100_000)(m, args)
}

func generatesKey(m *meter, args arguments) {
	switch args.text(0) {
	case "", "rsa":
		m.work(2_400_000)
	case "dsa":
		m.work(6_000_000)
	default:
		m.work(2_000)
	}
}
