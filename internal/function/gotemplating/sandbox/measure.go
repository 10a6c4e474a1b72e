package sandbox

import (
	"fmt"
	"reflect"
	"strings"
)

// Roughly what Go's values take, in bytes.
const (
	elementBytes = 16
	valueBytes   = 32
	entryBytes   = 48
	mapBytes     = 288
	indentBytes  = 4
	// bytesPerStep is how much text is read or copied in a step.
	bytesPerStep = 32
)

// A size is that of a value written out in full: a part that it holds twice counts twice.
type size struct {
	values, maps, bytes float64
	// levels is the sum of the depths of its lines, if it were indented.
	levels float64
	// octets counts the elements of byte slices, which some functions treat as text and others as lists.
	octets float64
}

// measure pays for reading all of a value, and refuses one that is too large or too deep to print, copy or compare.
func (m *meter) measure(value any) size {
	var total size
	total.add(value, 0)
	m.work(total.values/2 + total.bytes/bytesPerStep)
	return total
}

func (s *size) add(value any, depth int) {
	if depth > maxValueDepth {
		panic(errValueDepth)
	}
	s.values++
	s.levels += float64(depth)
	s.bytes += valueBytes
	switch value := value.(type) {
	case nil, bool, int, int64, float64:
	case string:
		s.addText(value, depth)
	case []byte:
		s.bytes += float64(len(value))
		s.levels += float64(len(value) * depth)
		s.octets += float64(len(value))
	case map[string]any:
		s.maps++
		for key, element := range value {
			s.addText(key, depth)
			s.add(element, depth+1)
		}
	case []any:
		for _, element := range value {
			s.add(element, depth+1)
		}
	case fmt.Stringer:
		s.addText(fmt.Sprint(value), depth)
	default:
		s.addOther(reflect.ValueOf(value), depth)
	}
	fit(s.bytes)
}

func (s *size) addText(text string, depth int) {
	s.bytes += float64(len(text))
	if depth > 1 {
		s.levels += float64(strings.Count(text, "\n") * depth)
	}
}

func (s *size) addOther(value reflect.Value, depth int) {
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			s.add(value.Index(i).Interface(), depth+1)
		}
	case reflect.Map:
		s.maps++
		for key, element := range value.Seq2() {
			s.add(key.Interface(), depth+1)
			s.add(element.Interface(), depth+1)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			if field.CanInterface() {
				s.add(field.Interface(), depth+1)
			}
		}
	default:
	}
}

// ownBytes is what a value takes without the values that it refers to.
func ownBytes(value any) float64 {
	switch reflected := reflect.ValueOf(value); reflected.Kind() {
	case reflect.String:
		return float64(reflected.Len())
	case reflect.Slice:
		return float64(reflected.Len() * elementBytes)
	case reflect.Map:
		return float64(mapBytes + reflected.Len()*entryBytes)
	default:
		return elementBytes
	}
}
