package driver

import (
	"fmt"
	"regexp"
	"strings"
)

// The protocol has no kinds of error, so a provider's words are all that tells them apart.
var (
	// unanswered matches a report of a request that may have been carried out all the same.
	unanswered = regexp.MustCompile(`(?i)timeout (while|awaiting|exceeded)|timed out|(read|write) tcp |deadline exceeded|context canceled|` +
		`connection (reset|lost|closed)|closed network connection|broken pipe|bad connection|\bEOF\b|GOAWAY|stream error|` +
		`(status ?code|status|code|error|HTTP):? ?=?50[0234]\b|: 50[0234] |internal (server )?error|bad gateway|service unavailable|gateway time-?out|` +
		`giving up after|looking for beginning of value|unexpected end of JSON|deserialization failed|` +
		`error waiting|waiting for .* (to|creat)|polling after`)
	notThere = regexp.MustCompile(`(?i)NotFound|NoSuch[A-Z]|couldn't find resource|could not find|was not found|does not exist|non-existent|(error|status|code):? 404\b|404 not found`)
	// notAsked matches a failure to sign in or to reach the server. What is missing then is not the resource.
	notAsked = regexp.MustCompile(`(?i)default credentials|(refresh|retrieve|get) (cached )?credentials|InvalidAccessKeyId|InvalidClientTokenId|in our records|AADSTS|oauth2:|` +
		`AccessDenied|Unauthori[sz]ed|Forbidden|authentication failed|(error|status|code):? (40[137]|429)\b|Throttling|dial (tcp|unix)|FATAL:|error connecting to`)
	noImport = regexp.MustCompile(`(?i)doesn't support import|import not implemented|does not support import`)
)

// A refusedImport is the provider's own answer to an import, as opposed to a failure to ask or to read.
type refusedImport struct{ error }

func (e refusedImport) Unwrap() error { return e.error }

// importFailure returns nil if an import failed for want of the resource. Some providers look it up as they
// import it, and have no other way to say so.
func importFailure(err error, id string) error {
	message, failure := err.Error(), fmt.Errorf("cannot import %q: %w", id, err)
	if notThere.MatchString(id) || notAsked.MatchString(id) {
		message = strings.ReplaceAll(message, id, "")
	}
	switch {
	case notAsked.MatchString(message):
		return failure
	case notThere.MatchString(message):
		return nil
	}
	return refusedImport{failure}
}
