package clouds

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/monoplane/monoplane/test/tether"
)

// What moto takes any credentials to mean, and the region of [AWS.Call].
const (
	AWSAccount = "123456789012"
	AWSRegion  = "us-east-1"
)

// AWSCredentials is a credentials file that works nowhere else.
const AWSCredentials = "[default]\naws_access_key_id = dummy\naws_secret_access_key = dummy-secret\n"

// AWS is moto, behind a server that notes each request.
type AWS struct {
	// URL is the endpoint of every service.
	URL string
	// PID is moto's process.
	PID  int
	moto *url.URL

	mu       sync.Mutex
	requests []string
}

// StartAWS runs the moto that the program moto_server belongs to, with an empty account, for as long as the test lasts.
func StartAWS(t testing.TB, proxy *Proxy, program string) *AWS {
	t.Helper()
	a := &AWS{}
	a.moto, a.PID = startMoto(t, proxy, program)
	connections := &http.Transport{MaxIdleConnsPerHost: 64}
	t.Cleanup(connections.CloseIdleConnections)
	forward := &httputil.ReverseProxy{
		Transport:      connections,
		Rewrite:        func(r *httputil.ProxyRequest) { r.SetURL(a.moto) },
		ModifyResponse: a.canonicalQueueURLs,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	front := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.note(r)
		forward.ServeHTTP(w, r)
	})
	server := httptest.NewServer(front)
	t.Cleanup(server.Close)
	a.URL = server.URL
	proxy.routes.Store(server.Listener.Addr().String(), front)
	return a
}

// canonicalQueueURLs gives a queue's URL the form that it has in AWS, since the provider imports by no other.
// Such a URL only names the queue: requests still go to the endpoint.
func (a *AWS) canonicalQueueURLs(response *http.Response) error {
	if !strings.HasPrefix(response.Request.Header.Get("X-Amz-Target"), targets["sqs"]) {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	body = bytes.ReplaceAll(body, []byte(a.moto.String()), []byte("https://sqs."+AWSRegion+".amazonaws.com"))
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.Header.Del("Content-Length")
	return err
}

//go:embed moto.py
var launcher string

var listening = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

func startMoto(t testing.TB, proxy *Proxy, program string) (address *url.URL, pid int) {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	moto := exec.CommandContext(ctx, filepath.Join(filepath.Dir(program), "python3"), "-I", "-c", launcher)
	moto.Env = append(proxy.Env(), "HOME="+t.TempDir(), "MOTO_EC2_LOAD_DEFAULT_AMIS=false")
	tether.ToTests(moto)
	output, err := moto.StderrPipe()
	if err == nil {
		err = moto.Start()
	}
	t.Cleanup(func() {
		stop()
		_ = moto.Wait() // It was killed.
	})
	if err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return &url.URL{Scheme: "http", Host: strings.TrimPrefix(match[1], "http://")}, moto.Process.Pid
		}
		printed.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("moto ended while starting:\n%s", &printed)
	return nil, 0
}

func (a *AWS) note(r *http.Request) {
	body, _ := io.ReadAll(r.Body) // moto refuses what is cut short.
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body))
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	text := r.URL.RequestURI() + " " + string(body)
	if unescaped, err := url.QueryUnescape(text); err == nil {
		text = unescaped
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requests = append(a.requests, cmp.Or(operation, form.Get("Action"), r.Method)+" "+text)
}

// Requests returns those that providers have made, oldest first. Each is the operation, or the method in a REST API,
// followed by the path, query and body, unescaped.
func (a *AWS) Requests() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

var reading = regexp.MustCompile(`^(GET|HEAD|Get|List|Describe|AssumeRole)`)

// Writes returns the requests that may have changed something.
func (a *AWS) Writes() []string { return slices.DeleteFunc(a.Requests(), reading.MatchString) }

// targets holds the services that speak JSON.
var targets = map[string]string{"sqs": "AmazonSQS", "dynamodb": "DynamoDB_20120810", "kms": "TrentService", "secretsmanager": "secretsmanager"}

// Call acts behind the providers' back, and returns the answer. A call is written in one of three ways:
//
//	ec2 DescribeVpcs VpcId.1=vpc-1
//	sqs ListQueues {}
//	s3 PUT /logs?policy {"Statement": []}
func (a *AWS) Call(ctx context.Context, call string) (string, error) {
	return a.CallIn(ctx, AWSRegion, call)
}

// CallIn is Call in another region.
func (a *AWS) CallIn(ctx context.Context, region, call string) (string, error) {
	service, rest, _ := strings.Cut(strings.TrimSpace(call), " ")
	action, body, _ := strings.Cut(rest, " ")
	method, path, header := http.MethodPost, "/", http.Header{}
	switch {
	case action == strings.ToUpper(action):
		method = action
		path, body, _ = strings.Cut(body, " ")
	case targets[service] != "":
		header.Set("X-Amz-Target", targets[service]+"."+action)
		header.Set("Content-Type", "application/x-amz-json-1.1")
	default:
		body = "Action=" + action + "&" + body
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	// moto takes the service and region from the signature, and does not check it.
	header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=dummy/20200101/"+region+"/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	request, err := http.NewRequestWithContext(ctx, method, a.moto.String()+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = &RefusedError{Call: call, Status: response.StatusCode, Answer: string(answer)}
	}
	return string(answer), err
}

// A RefusedError is an answer with an error status.
type RefusedError struct {
	Call, Answer string
	Status       int
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s: status %d: %s", e.Call, e.Status, e.Answer)
}
