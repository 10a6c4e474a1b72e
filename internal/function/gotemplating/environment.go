package gotemplating

import (
	"fmt"
	"sync"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/gotemplating/sandbox"
)

// A step forgets the templates it has parsed once they are this many or this long, since each edit leaves one behind.
const (
	maxCachedTemplates = 128
	maxCachedBytes     = 4 << 20
)

// An environmentSource reads a template from the pipeline's environment, and parses each text once.
type environmentSource struct {
	key     string
	options sandbox.Options

	mu     sync.Mutex
	byText map[string]func() (*sandbox.Template, error)
	bytes  int
}

func (s *environmentSource) template(request *function.Request) (*sandbox.Template, error) {
	value, found := function.Field[function.Object](request.Context, function.EnvironmentKey)[s.key]
	if !found {
		return nil, fmt.Errorf("the environment has no key %q; an earlier step, such as function-environment-configs, has to set it", s.key)
	}
	text, isText := value.(string)
	if !isText {
		return nil, fmt.Errorf("key %q of the environment is not a string, so it cannot be a template", s.key)
	}
	return s.parser(text)()
}

func (s *environmentSource) parser(text string) func() (*sandbox.Template, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if parse, found := s.byText[text]; found {
		return parse
	}
	if s.byText == nil || len(s.byText) == maxCachedTemplates || s.bytes+len(text) > maxCachedBytes {
		s.byText, s.bytes = map[string]func() (*sandbox.Template, error){}, 0
	}
	options := s.options
	options.Locate = func(line int) string { return fmt.Sprintf("environment key %q, line %d", s.key, line) }
	s.bytes += len(text)
	s.byText[text] = sync.OnceValues(func() (*sandbox.Template, error) { return sandbox.Parse(text, options) })
	return s.byText[text]
}
