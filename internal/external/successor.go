package external

import "context"

// A Rehearser is a Handler that can foresee that a create would fail. It is asked before a replacement deletes anything.
type Rehearser[C Connection, P any] interface {
	// Rehearse changes nothing. It returns what would keep Create from making the successor once the former resource is gone.
	Rehearse(ctx context.Context, connection C, former, successor Resource[P]) error
}

// A Comparer is a Handler that may give one resource several identities, as when a default is written out or a name
// is in another case. For any other handler, different identities are different resources.
type Comparer[C Connection, P any] interface {
	// Compare changes nothing. The former resource exists, and the wanted one has another identity.
	Compare(ctx context.Context, connection C, former, wanted Resource[P]) (Likeness, error)
}

// A Likeness says whether two identities are those of one resource.
type Likeness int

// The answers of a Comparer.
const (
	Unsure Likeness = iota
	Same
	Different
)

// An Overwriter is a Handler of a kind that is NamedByProvider, and whose Create may overwrite what is there.
type Overwriter interface {
	// Occupant observes what Create would overwrite. If that exists, ExternalName is set.
	Occupant(ctx context.Context, connection Connection, resource Resource[Fields]) (Observation[Fields, Fields], error)
}

func (t typed[C, P, O]) Rehearse(ctx context.Context, connection Connection, former, successor Resource[Fields]) error {
	rehearser, can := t.handler.(Rehearser[C, P])
	before, after, err := decodeBoth[P](former, successor)
	if err != nil || !can {
		return err
	}
	return rehearser.Rehearse(ctx, connection.(C), before, after)
}

func (t typed[C, P, O]) Compare(ctx context.Context, connection Connection, former, wanted Resource[Fields]) (Likeness, error) {
	comparer, can := t.handler.(Comparer[C, P])
	if !can {
		return Different, nil
	}
	before, after, err := decodeBoth[P](former, wanted)
	if err != nil {
		return Unsure, err
	}
	return comparer.Compare(ctx, connection.(C), before, after)
}

func decodeBoth[P any](first, second Resource[Fields]) (a, b Resource[P], err error) {
	if a, err = decodeResource[P](first); err == nil {
		b, err = decodeResource[P](second)
	}
	return a, b, err
}
