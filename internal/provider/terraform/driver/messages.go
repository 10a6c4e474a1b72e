package driver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The protocol has no kinds of error, so a provider's words are all that tells them apart. Words that are not
// known here never read as "missing" or as "nothing was made".
var (
	// unanswered matches a report of a request that may have been carried out all the same.
	unanswered = regexp.MustCompile(`(?i)timeout (while|awaiting|exceeded)|timed out|(read|write) tcp |deadline exceeded|context canceled|` +
		`connection (reset|lost|closed)|closed network connection|broken pipe|bad connection|\bEOF\b|GOAWAY|stream error|` +
		`(status ?code|status|code|error|HTTP):? ?=?50[0234]\b|: 50[0234] |internal (server )?error|bad gateway|service unavailable|gateway time-?out|` +
		`giving up after|looking for beginning of value|unexpected end of JSON|deserialization failed|` +
		`error waiting|waiting for .* (to|creat)|polling after`)
	// refused matches an answer that turns a request down, or a failure to send one.
	refused = regexp.MustCompile(`(?i)(status ?code|status|code|error|HTTP|response):? ?=?4(0[0-79]|[12][0-9])\b|: 4(0[0-79]|[12][0-9]) |` +
		`already ?(exists|in use|taken)|quota|limit ?exceeded|permission denied|ValidationException|InvalidParameter|\(SQLSTATE (2[23]|42)|` +
		`\bpq: .*(does not exist|invalid|syntax error|must be)|Error 1[0-4][0-9][0-9] \(`)
	// throttledAtOnce matches EC2's refusal of a first try, which has the status of a server's failure.
	throttledAtOnce = regexp.MustCompile(`number of attempts, 1, .*api error RequestLimitExceeded`)
	notThere        = regexp.MustCompile(`(?i)NotFound|NoSuch[A-Z]|couldn't find resource|non-existent|(error|status|code):? 404\b|404 not found`)
	// somethingMissing may as well be about a profile or a file, so it counts only beside a part of the id.
	somethingMissing = regexp.MustCompile(`(?i)could not find|not found|no .* found|does not exist`)
	word             = regexp.MustCompile(`[\pL\pN-]+`)
	// notAsked matches a failure to sign in or to reach the server. What is missing then is not the resource.
	notAsked = regexp.MustCompile(`(?i)default credentials|(refresh|retrieve|get) (cached )?credentials|InvalidAccessKeyId|InvalidClientTokenId|in our records|AADSTS|oauth2:|` +
		`AccessDenied|Unauthori[sz]ed|Forbidden|authentication failed|(error|status|code):? (40[137]|429)\b|Throttling|dial (tcp|unix)|FATAL:|error connecting to`)
	noImport = regexp.MustCompile(`(?i)doesn't support import|import not implemented|does not support import`)
	notAnID  = regexp.MustCompile(`(?i)(unexpected|invalid|wrong|incorrect) (format|specifier|(import |resource )?id)|import id .* (doesn't|does not) match|` +
		`(parsing|cannot parse) .*(\bID\b|segment|account|URI)|id .*(should|must) (be|have) .*format|expected .*\bid\b.* (format|form)\b`)
)

// certainlyRefused reports whether a create that failed with these words has made nothing.
func certainlyRefused(message string) bool {
	return throttledAtOnce.MatchString(message) || !unanswered.MatchString(message) && (refused.MatchString(message) || notAsked.MatchString(message))
}

// cannotSeek reports whether an import has failed because the provider has no way to look for a resource by that id.
func cannotSeek(err error) bool {
	return errors.As(err, new(refusedImport)) && (noImport.MatchString(err.Error()) || notAnID.MatchString(err.Error()))
}

// A refusedImport is the provider's own answer to an import, as opposed to a failure to ask or to read.
type refusedImport struct{ error }

func (e refusedImport) Unwrap() error { return e.error }

// importFailure returns nil if an import failed for want of the resource. Some providers look it up as they
// import it, and have no other way to say so.
func importFailure(err error, id string) error {
	message, failure := err.Error(), fmt.Errorf("cannot import %q: %w", id, err)
	parts := word.FindAllString(id, -1)
	namesIt := slices.ContainsFunc(word.FindAllString(message, -1), func(w string) bool { return slices.Contains(parts, w) })
	if notThere.MatchString(id) || notAsked.MatchString(id) || unanswered.MatchString(id) {
		message = strings.ReplaceAll(message, id, "")
	}
	switch {
	case notAsked.MatchString(message), unanswered.MatchString(message):
		return failure
	case notThere.MatchString(message), namesIt && somethingMissing.MatchString(message):
		return nil
	}
	return refusedImport{failure}
}
