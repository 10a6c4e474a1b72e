package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Package text/template gives positions only as text.
var (
	syntaxPosition  = regexp.MustCompile(rootName + `:(\d+)`)
	failurePosition = regexp.MustCompile(`(?s)^template: ` + rootName + `:(\d+):\d+: executing ".*?" at <(.*?)>: `)
	hookCall        = regexp.MustCompile(` \| (` + printHook + `|` + methodHook + `)\b`)
)

// maxExpression is how much of the failing expression an error shows.
const maxExpression = 120

func explainSyntax(err error, locate func(int) string) error {
	return errors.New(syntaxPosition.ReplaceAllStringFunc(strings.TrimPrefix(err.Error(), "template: "), func(position string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(position, rootName+":"))
		return locate(line)
	}))
}

func explainFailure(err error, locate func(int) string) error {
	match := failurePosition.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1])
	where := locate(line)
	if expression := hookCall.ReplaceAllString(match[2], ""); !strings.HasPrefix(expression, "_") {
		where += fmt.Sprintf(", at <%.*s>", maxExpression, expression)
	}
	if limit, found := errors.AsType[limitError](err); found && !errors.Is(err, ErrInterrupted) {
		return fmt.Errorf("%s: %w", where, limit)
	}
	if errors.Is(err, ErrInterrupted) {
		return fmt.Errorf("%s: %w", where, errors.Unwrap(errors.Unwrap(err)))
	}
	return fmt.Errorf("%s: %s", where, withoutValues(err.Error()[len(match[0]):]))
}

// withoutValues removes the data that an error quotes, which may be a secret or a part of one.
func withoutValues(message string) string {
	if strings.HasPrefix(message, "range can't iterate over") {
		return "range needs a list, a dict or a whole number"
	}
	call, isCall := strings.CutPrefix(message, "error calling ")
	name, cause, _ := strings.Cut(call, ": ")
	switch {
	case !isCall:
		return message
	case name == "fail" || name == "include":
		return cause
	}
	const quotes = "\"`"
	if first, last := strings.IndexAny(cause, quotes), strings.LastIndexAny(cause, quotes); first < last {
		cause = cause[:first] + "..." + cause[last+1:]
	}
	return name + ": " + cause
}
