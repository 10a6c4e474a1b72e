package driver

import (
	"errors"
	"testing"

	"github.com/monoplane/monoplane/internal/external"
)

func TestOnlyAMissingResourceReadsAsMissing(t *testing.T) {
	for _, test := range []struct{ id, message, want string }{
		{"a", "reading role (a): StatusCode: 404, NoSuchEntity: it cannot be found", "missing"},
		{"forbidden-words", "bucket forbidden-words does not exist", "missing"},
		{"notfound-page", "unexpected format of ID (notfound-page)", "unsought"},
		{"shop", "the profile work does not exist", "refused"},
		{"shop", "could not find a token for the tenant", "refused"},
		{"shop", "something else went wrong", "refused"},
		{"shop", "this resource doesn't support import", "unsought"},
		{"shop", "Invalid specifier. Expecting {project}/{instance}/{name}", "unsought"},
		{"subnet-1/rtb-2", "No association found between route table ID rtb-2 and target ID subnet-1", "missing"},
		{"shop", "502 Bad Gateway: upstream shop was not found", "unknown"},
		{"a", "google: could not find default credentials", "unknown"},
		{"a", "StatusCode: 403, InvalidAccessKeyId: the key does not exist in our records", "unknown"},
		{"a", "AADSTS700016: the application was not found in the directory", "unknown"},
		{"a", `FATAL: role "admin" does not exist`, "unknown"},
		{"a", "oauth2: cannot fetch token: 404 Not Found", "unknown"},
		{"a", "StatusCode: 400, ThrottlingException: slow down", "unknown"},
	} {
		got, err := "missing", importFailure(errors.New(test.message), test.id)
		switch {
		case cannotSeek(err):
			got = "unsought"
		case errors.As(err, new(refusedImport)):
			got = "refused"
		case err != nil:
			got = "unknown"
		}
		if got != test.want {
			t.Errorf("%q reads as %s, want %s", test.message, got, test.want)
		}
	}
}

func TestWhichFailuresMayHaveCreatedSomething(t *testing.T) {
	for message, want := range map[string]bool{
		"POST http://127.0.0.1/user/repos: 502 Server Error []":                   true,
		"the API answered Gateway Timeout":                                        true,
		"http2: client connection lost":                                           true,
		"invalid character '<' looking for beginning of value":                    true,
		"POST http://127.0.0.1/zones giving up after 5 attempt(s)":                true,
		"POST http://127.0.0.1:502/user/repos: 422 name already exists []":        false,
		"dial tcp 127.0.0.1:503: connect: connection refused":                     false,
		"number of attempts, 1, StatusCode: 503, api error RequestLimitExceeded":  false,
		"number of attempts, 12, StatusCode: 503, api error RequestLimitExceeded": true,
		"the backend went away":                                                   true,
		"provider produced an invalid result":                                     true,
		"StatusCode: 408, try again":                                              true,
		"StatusCode: 400, the size must be at most 500":                           false,
	} {
		if got := !certainlyRefused(message); got != want {
			t.Errorf("%q may have created something: %t", message, got)
		}
	}
}

func TestLikeness(t *testing.T) {
	at := func(identity string, marks ...string) (s sighting) {
		s.identity, s.sought, s.found = identity, true, len(marks) > 0
		copy(s.marks[:], marks)
		return s
	}
	for name, test := range map[string]struct {
		former, wanted sighting
		want           external.Likeness
	}{
		"a default written out":      {at("a {provider.region}", "west/a"), at("a west", "west/a"), external.Same},
		"another case":               {at("a", "/groups/a"), at("A", "/groups/A"), external.Unsure},
		"another case that is free":  {at("a", "a"), at("A"), external.Different},
		"one id in two regions":      {at("a west", "a", "", "", "west"), at("a east", "a", "", "", "east"), external.Different},
		"an id that is echoed":       {at("a", "a", "arn:a"), at("alias", "alias", "arn:a"), external.Unsure},
		"no marks":                   {at("a", ""), at("b", ""), external.Unsure},
		"no import, another name":    {at("a", "a"), sighting{identity: "b"}, external.Different},
		"no import, another case":    {at("a", "a"), sighting{identity: "A"}, external.Unsure},
		"no import, maybe a default": {at("a {provider.region}", "a"), sighting{identity: "a west"}, external.Unsure},
	} {
		if got := likeness(test.former, test.wanted); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
