package driver

import (
	"errors"
	"testing"
)

func TestOnlyAMissingResourceReadsAsMissing(t *testing.T) {
	for _, test := range []struct{ id, message, want string }{
		{"a", "reading role (a): StatusCode: 404, NoSuchEntity: it cannot be found", "missing"},
		{"forbidden-words", "bucket forbidden-words does not exist", "missing"},
		{"notfound-page", "unexpected format of ID (notfound-page)", "refused"},
		{"a", "google: could not find default credentials", "unknown"},
		{"a", "StatusCode: 403, InvalidAccessKeyId: the key does not exist in our records", "unknown"},
		{"a", "AADSTS700016: the application was not found in the directory", "unknown"},
		{"a", `FATAL: role "admin" does not exist`, "unknown"},
		{"a", "oauth2: cannot fetch token: 404 Not Found", "unknown"},
		{"a", "StatusCode: 400, ThrottlingException: slow down", "unknown"},
	} {
		got, err := "missing", importFailure(errors.New(test.message), test.id)
		if errors.As(err, new(refusedImport)) {
			got = "refused"
		} else if err != nil {
			got = "unknown"
		}
		if got != test.want {
			t.Errorf("%q reads as %s, want %s", test.message, got, test.want)
		}
	}
}

func TestWhichFailuresMayHaveCreatedSomething(t *testing.T) {
	for message, want := range map[string]bool{
		"POST http://127.0.0.1/user/repos: 502 Server Error []":            true,
		"the API answered Gateway Timeout":                                 true,
		"http2: client connection lost":                                    true,
		"invalid character '<' looking for beginning of value":             true,
		"POST http://127.0.0.1/zones giving up after 5 attempt(s)":         true,
		"POST http://127.0.0.1:502/user/repos: 422 name already exists []": false,
		"dial tcp 127.0.0.1:503: connect: connection refused":              false,
		"StatusCode: 400, the size must be at most 500":                    false,
	} {
		if got := unanswered.MatchString(message); got != want {
			t.Errorf("%q reads as unanswered: %t", message, got)
		}
	}
}
