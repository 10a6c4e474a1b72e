package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/monoplane/monoplane/internal/provider/terraform/plugin"
)

// A cloud's SDK sends a request again if the answer is lost. Where the request has no token that makes this harmless, the
// second one is refused because of the first, or would make a second resource, which dialect.Kind.SingleTry prevents.
// Either way, the provider does not know of the first.

// namesakePatience keeps a create that hangs from holding up others for long.
const namesakePatience = time.Minute

// turns lets one caller at a time use a key. The zero value is ready to use.
type turns struct{ taken sync.Map }

// take returns nil if the turn has not come within the patience.
func (t *turns) take(key string, patience time.Duration) (end func()) {
	mine, giveUp := make(chan struct{}), time.After(patience)
	for {
		other, taken := t.taken.LoadOrStore(key, mine)
		if !taken {
			return func() {
				t.taken.Delete(key)
				close(mine)
			}
		}
		select {
		case <-other.(chan struct{}):
		case <-giveUp:
			return nil
		}
	}
}

// A lookout finds what has appeared with a resource's marks during its create. A nil one finds nothing.
type lookout struct {
	*session
	before []string
	end    func()
}

func (s *session) postLookout(ctx context.Context) (*lookout, error) {
	if s.Rules.Marked == nil {
		return nil, nil
	}
	// An object of the same name in another namespace gives its resource the same marks.
	end := s.connection.program.creating.take(s.GroupKind.String()+" "+s.Name+" "+s.ConfigName, namesakePatience)
	if end == nil {
		return nil, nil
	}
	before, err := s.Rules.Marked(ctx, s.Call)
	if err != nil {
		end()
		return nil, fmt.Errorf("cannot look for resources with this object's tags: %w", err)
	}
	return &lookout{session: s, before: before, end: end}, nil
}

func (l *lookout) leave() {
	if l != nil {
		l.end()
	}
}

func (l *lookout) appeared(ctx context.Context) ([]string, error) {
	if l == nil {
		return nil, nil
	}
	names, err := l.Rules.Marked(ctx, l.Call)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(l.before, name) }), err
}

// addSightings tells whoever has to look for the outcome of a create where to look.
func (l *lookout) addSightings(ctx context.Context, failure error) error {
	names, _ := l.appeared(ctx) // It is only a hint.
	if failure == nil || len(names) == 0 {
		return failure
	}
	return fmt.Errorf("%w; meanwhile %s has appeared with this object's tags", failure, strings.Join(names, " and "))
}

// doubtRefusal returns why a create that was refused may have made something all the same, or nil.
func (s *session) doubtRefusal(ctx context.Context, l *lookout, refusal error) error {
	if notAsked.MatchString(refusal.Error()) {
		return nil
	}
	names, err := l.appeared(ctx)
	if l == nil && s.Rules.BearsMarks != nil {
		names, err = s.markedInItsPlace(ctx)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w; cannot tell whether an earlier try of that request succeeded: %w", refusal, err)
	case len(names) > 0:
		return fmt.Errorf("%w; but %s has appeared with this object's tags, as when a request is repeated for a lost answer", refusal, strings.Join(names, " and "))
	}
	return nil
}

// markedInItsPlace looks where the resource was missing just before its create.
func (s *session) markedInItsPlace(ctx context.Context) (names []string, err error) {
	var found plugin.Object
	if s.Rules.Naming.ByUser {
		found, err = s.refresh(ctx)
	} else if id, identity := s.predict(); id != "" || !identity.IsNull() {
		found, err = s.adopt(ctx, id, identity)
	}
	if errors.As(err, new(plugin.Diagnostics)) {
		return nil, nil // What may not be read is more likely somebody else's, which must never pass for ours.
	}
	if found.Exists() && s.Rules.BearsMarks(s.Call, s.see(found)) {
		names = append(names, s.nameOf(found))
	}
	return names, err
}
