package faults

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

var (
	readingAction = regexp.MustCompile(`^(Get|List|Describe)`)
	// Later tries are spared, since the SDK's pauses between them grow to minutes.
	earlyTry = regexp.MustCompile(`attempt=[12]\b`)
)

// StartAWS returns a line to an endpoint of the APIs that take forms, such as EC2 and IAM. A witness is given the form.
func StartAWS(t testing.TB, endpoint string, witness Witness) *Line {
	t.Helper()
	line, onward := &Line{witness: witness}, &http.Transport{MaxIdleConnsPerHost: 64}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { line.serveAWS(w, r, onward, endpoint) }))
	t.Cleanup(func() {
		server.Close()
		onward.CloseIdleConnections()
	})
	line.Address = server.Listener.Addr().String()
	return line
}

func (l *Line) serveAWS(w http.ResponseWriter, r *http.Request, onward http.RoundTripper, endpoint string) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	form, _ := url.ParseQuery(string(body)) // The server refuses what is no form.
	reading := readingAction.MatchString(form.Get("Action"))
	c := l.begin(reading, func(effect Effect) bool {
		return effect != Late && earlyTry.MatchString(r.Header.Get("Amz-Sdk-Request"))
	})
	defer c.end()
	switch c.Effect {
	case Throttled:
		throttle(w, r)
		return
	case TimesOut:
		c.linger()
		panic(http.ErrAbortHandler)
	}

	answered := func(string, bool) {}
	if !reading {
		answered = l.witness(form.Encode())
	}
	// A server goes on with a request whose sender has died.
	request, _ := http.NewRequestWithContext(context.WithoutCancel(r.Context()), r.Method, endpoint+r.URL.RequestURI(), bytes.NewReader(body))
	request.Header = r.Header.Clone()
	response, err := onward.RoundTrip(request)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	answered(string(answer), response.StatusCode == http.StatusOK)
	if c.linger(); err != nil || c.Effect == AnswerLost {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(answer) // The caller may have been killed.
}

func throttle(w http.ResponseWriter, r *http.Request) {
	status, answer := http.StatusBadRequest, "<ErrorResponse><Error><Code>Throttling</Code><Message>Rate exceeded</Message></Error></ErrorResponse>"
	if strings.Contains(r.Header.Get("Authorization"), "/ec2/") {
		status = http.StatusServiceUnavailable
		answer = "<Response><Errors><Error><Code>RequestLimitExceeded</Code><Message>Request limit exceeded.</Message></Error></Errors></Response>"
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, answer) // The caller may have been killed.
}
