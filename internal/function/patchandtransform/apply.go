package patchandtransform

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
)

// A scene holds the objects that patches read, and those they write, by place. It owns only the latter.
type scene struct {
	observed, desired [placeCount]function.Object
	legacy            bool
	// stopped returns an error once the run has to end.
	stopped func() error
	written int
}

// apply runs a patch. Only the error for a required source that is missing matches fieldpath.ErrNotFound.
func (s *scene) apply(p *patch) error {
	if err := s.stopped(); err != nil {
		return err
	}
	value, err := s.read(p)
	if errors.Is(err, fieldpath.ErrNotFound) {
		if !p.required {
			return nil
		}
		return fmt.Errorf("%s: %w in %s, and policy.fromFieldPath is Required", p.label, err, p.from)
	}
	if err != nil {
		return fmt.Errorf("%s: reading %s: %w", p.label, p.from, err)
	}
	for i, transform := range p.transforms {
		if err := s.stopped(); err != nil {
			return err
		}
		result, err := transform(value)
		if text, _ := result.(string); len(text) > maxText {
			err = errTooLong
		}
		if err != nil {
			return fmt.Errorf("%s, transform %d: %s (from %s) %w", p.label, i, describe(value, s.private(p)), p.sources[0], err)
		}
		value = result
	}
	// FromBase64 can make bytes that JSON cannot carry, and the stored value would then never equal the desired one.
	if text, ok := value.(string); ok && !utf8.ValidString(text) {
		value = string([]rune(text))
	}
	if err := s.write(p, value); err != nil {
		return fmt.Errorf("%s: writing %s: %w", p.label, p.to, err)
	}
	return nil
}

func (s *scene) read(p *patch) (any, error) {
	if p.combine == nil {
		return s.readSource(p, p.sources[0])
	}
	values := make([]any, len(p.sources))
	for i, source := range p.sources {
		var err error
		if values[i], err = s.readSource(p, source); err != nil {
			return nil, err
		}
	}
	text, err := p.combine.render(values...)
	if err != nil {
		return nil, fmt.Errorf("combine.string.fmt %w", err)
	}
	return text, nil
}

func (s *scene) readSource(p *patch, source fieldpath.Path) (any, error) {
	value, err := source.Get(s.observed[p.from])
	if s.legacy || (p.combine == nil && len(p.transforms) == 0) {
		return value, err
	}
	return function.WithFloats(value), err
}

func (s *scene) write(p *patch, value any) error {
	object := s.desired[p.to]
	if s.legacy && p.to == composite {
		if err := seed(object, s.observed[composite], p); err != nil {
			return err
		}
	}
	if !p.expand {
		return s.set(p, p.target, value)
	}
	targets, err := p.target.Expand(object)
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		return fmt.Errorf("toFieldPath %s matches nothing: [*] reaches only fields that are already set", p.target)
	}
	for _, target := range targets {
		if err := s.set(p, target, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *scene) set(p *patch, target fieldpath.Path, value any) error {
	if err := s.spend(sizeAt(target, value)); err != nil {
		return err
	}
	return p.merge.set(s.desired[p.to], target, value)
}

// private reports whether a patch's value may be secret, and so must stay out of messages.
// Nobody knows where a value in the environment came from.
func (s *scene) private(p *patch) bool {
	if p.from == environment || s.observed[composed]["kind"] == "Secret" || s.desired[composed]["kind"] == "Secret" {
		return true
	}
	return inEmbeddedSecret(p.target) || slices.ContainsFunc(p.sources, inEmbeddedSecret)
}

// inEmbeddedSecret reports whether a path could lead into a Secret that another object holds as a manifest.
func inEmbeddedSecret(path fieldpath.Path) bool {
	return slices.ContainsFunc(path[1:], func(s fieldpath.Segment) bool {
		return s.Key == "manifest" || s.Key == "data" || s.Key == "stringData"
	})
}

func describe(value any, private bool) string {
	const longest = 80
	switch value := value.(type) {
	case string:
		if !private {
			return fmt.Sprintf("%.*q", longest, value)
		}
	case bool, int64, float64:
		if !private {
			return fmt.Sprint(function.Copy(value))
		}
	}
	return fieldpath.TypeOf(value)
}
