// Package comptest runs tests of Compositions and Operations, written as YAML.
//
// Find lists the files, Load reads the cases of one, and Case.Run renders a case and says how it fell short.
package comptest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/nearest"
)

// goldenSuffix keeps --update from overwriting anything else, and up -f from applying a golden file.
const goldenSuffix = ".golden.yaml"

// The types of the fields of a case, as messages name them.
const (
	text   = "a string"
	object = "an object"
	list   = "an array"
)

var caseFields = map[string][]string{
	"name": {text}, "xr": {text, object}, "composition": {text}, "xrd": {text}, "functions": {text}, "schemas": {text},
	"observed": {text, object}, "connectionDetails": {object}, "required": {text, list}, "credentials": {text, list},
	"context": {object}, "operation": {text}, "watched": {text, object}, "expect": {object},
}

var expectFields = map[string][]string{
	"xr": {object}, "resources": {object}, "connectionDetails": {object}, "assert": {list}, "golden": {text}, "error": {text},
}

// A Case is one document of a test file.
type Case struct {
	manifest.Value
	Name string
	// Cache is the folder in which the packages of functions are kept, if not the usual one.
	Cache          string
	fields, expect function.Object
	// own are all the cases of its file, whose values may be shown.
	own []manifest.Value
}

// Find returns the test files in or below some paths. To find none is an error.
func Find(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		found := []string{path}
		if info.IsDir() {
			if found, err = findBelow(path); err != nil {
				return nil, err
			}
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there are no tests in %s; a test file's name ends in .test.yaml", path)
		}
		files = append(files, found...)
	}
	return files, nil
}

func findBelow(directory string) (files []string, err error) {
	entries, err := os.ReadDir(directory)
	for _, entry := range entries {
		path, name := filepath.Join(directory, entry.Name()), strings.ToLower(entry.Name())
		switch {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			more, err := findBelow(path)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		case strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml"):
			files = append(files, path)
		}
	}
	return files, err
}

// Load returns the sound cases of a file, and an error for all the others.
func Load(file string) ([]*Case, error) {
	values, err := manifest.ReadValues(file, os.Stdin)
	if err == nil && len(values) == 0 {
		err = fmt.Errorf("%s holds no test cases", file)
	}
	var cases []*Case
	for _, value := range values {
		next := &Case{Value: value, own: values}
		if problem := next.read(cases); problem != nil {
			err = errors.Join(err, problem)
		} else {
			cases = append(cases, next)
		}
	}
	return cases, err
}

func (c *Case) errorAt(field, format string, args ...any) error {
	return manifest.Problem{Position: c.Locate(field), Err: fmt.Errorf(format, args...)}
}

func (c *Case) read(earlier []*Case) error {
	if c.fields, _ = c.Content.(function.Object); c.fields == nil {
		return c.errorAt("", "a test case is an object with name, xr and expect; put --- between cases")
	}
	c.Name, c.expect = c.text("name"), function.Field[function.Object](c.fields, "expect")
	if err := errors.Join(c.checkFields("", c.fields, caseFields), c.checkFields("expect.", c.expect, expectFields)); err != nil {
		return err
	}
	subject, foreign := "xr", operationOnly
	if c.fields["operation"] != nil {
		subject, foreign = "operation", compositeOnly
	}
	for _, field := range foreign {
		if function.Field[any](c.fields, strings.Split(field, ".")...) != nil {
			return c.errorAt(field, "%s has no meaning in a case with an %s; remove it", field, subject)
		}
	}
	expected := slices.DeleteFunc(slices.Sorted(maps.Keys(c.expect)), func(field string) bool { return isEmpty(c.expect[field]) })
	golden := c.text("expect", "golden")
	switch {
	case c.Name == "":
		return c.errorAt("", "the case needs a name")
	case slices.ContainsFunc(earlier, func(other *Case) bool { return other.Name == c.Name }):
		return c.errorAt("name", "an earlier case is also named %q; rename one", c.Name)
	case isEmpty(c.fields[subject]):
		return c.errorAt("xr", "the case needs an xr: a composite resource or claim, or the path of one; or else the path of an operation")
	case len(expected) == 0:
		return c.errorAt("expect", "the case expects nothing; give expect one of %s", strings.Join(slices.Sorted(maps.Keys(expectFields)), ", "))
	case len(expected) > 1 && slices.Contains(expected, "error"):
		return c.errorAt("expect.error", "a case that expects an error has no output to check; remove the rest of expect")
	case golden != "" && (!strings.HasSuffix(golden, goldenSuffix) || !filepath.IsLocal(golden)):
		return c.errorAt("expect.golden", "a golden file's name ends in %s, and it lies in or below the test's directory", goldenSuffix)
	case golden != "" && slices.ContainsFunc(earlier, func(other *Case) bool { return other.path(other.text("expect", "golden")) == c.path(golden) }):
		return c.errorAt("expect.golden", "an earlier case also has the golden file %s; give each its own", golden)
	}
	return nil
}

func (c *Case) checkFields(prefix string, fields function.Object, known map[string][]string) error {
	var all []error
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		types, isKnown := known[field]
		if !isKnown {
			all = append(all, c.errorAt(prefix+field, "%s%s is an unknown field%s", prefix, field, nearest.Hint(field, slices.Sorted(maps.Keys(known)))))
		} else if given := fieldpath.TypeOf(fields[field]); !slices.Contains(types, given) {
			all = append(all, c.errorAt(prefix+field, "%s%s must be %s, not %s", prefix, field, strings.Join(types, " or "), given))
		}
	}
	return errors.Join(all...)
}

func isEmpty(value any) bool {
	switch typed := value.(type) {
	case function.Object:
		return len(typed) == 0
	case []any:
		return len(typed) == 0
	}
	return value == nil || value == ""
}

func (c *Case) text(keys ...string) string { return function.Field[string](c.fields, keys...) }

// path returns where a file that the case names is, and nothing for no name.
func (c *Case) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(c.File), name)
}
