package credentials

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
)

const (
	// All three clouds give logins that last an hour or more, but Google's may have only some minutes left.
	keepLogin   = 3 * time.Minute
	keepFailure = 30 * time.Second
)

// A Cloud trades the identity of a machine or pod for logins at its cloud's own registries.
//
// It speaks to the token services itself: the clouds' SDKs would add many megabytes for five requests.
type Cloud struct {
	client *http.Client
	mutex  sync.Mutex
	issued map[string]*issued
}

type issued struct {
	sync.Mutex
	config authn.AuthConfig
	err    error
	until  time.Time
}

// NewCloud returns a Cloud that reaches token services through a transport.
func NewCloud(transport http.RoundTripper) *Cloud {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Cloud{client: &http.Client{Transport: transport, CheckRedirect: stay}, issued: map[string]*issued{}}
}

var (
	ecrHost = lazily(`^\d{12}\.dkr[.-]ecr(-fips)?\.([a-z0-9-]+)\.(amazonaws\.com|amazonaws\.com\.cn|on\.aws)$`)
	garHost = lazily(`^([a-z0-9-]+-docker\.pkg\.dev|([a-z0-9-]+\.)?gcr\.io)$`)
	acrHost = lazily(`^[a-z0-9-]+\.azurecr\.(io|cn|us)$`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// login returns nothing for a registry that belongs to no cloud.
func (c *Cloud) login(ctx context.Context, host string) (authn.AuthConfig, error) {
	var issue func(context.Context, string) (authn.AuthConfig, error)
	switch {
	case ecrHost().MatchString(host):
		issue = c.ecr
	case garHost().MatchString(host):
		issue = c.gar
	case acrHost().MatchString(host):
		issue = c.acr
	default:
		return authn.AuthConfig{}, nil
	}
	c.mutex.Lock()
	if c.issued[host] == nil {
		c.issued[host] = &issued{}
	}
	kept := c.issued[host]
	c.mutex.Unlock()

	kept.Lock()
	defer kept.Unlock()
	if time.Now().After(kept.until) {
		// Other callers share the answer, so this one's cancellation must not become it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
		defer cancel()
		kept.config, kept.err = issue(ctx, host)
		if kept.until = time.Now().Add(keepLogin); kept.err != nil {
			kept.config, kept.until = authn.AuthConfig{}, time.Now().Add(keepFailure)
		}
	}
	return kept.config, kept.err
}

// send returns the body of a good answer. Of a bad one it tells only the code, as the rest may repeat a token.
func (c *Cloud) send(request *http.Request) ([]byte, error) {
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if response.StatusCode == http.StatusOK {
		return body, err
	}
	var refusal struct {
		OAuth string `json:"error"`
		AWS   string `json:"__type" xml:"Error>Code"`
	}
	_ = decode(body, &refusal) // The status alone will do.
	return nil, fmt.Errorf("%s answered %s", request.URL.Host, strings.TrimSpace(fmt.Sprintf("%s %.60s", response.Status, refusal.OAuth+refusal.AWS)))
}

func (c *Cloud) call(ctx context.Context, method, address string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	return c.send(request)
}

func (c *Cloud) postForm(ctx context.Context, address string, form url.Values, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	body, err := c.send(request)
	if err != nil {
		return err
	}
	return decode(body, answer)
}

func decode(body []byte, into any) error {
	if json.Unmarshal(body, into) != nil && xml.Unmarshal(body, into) != nil {
		return errors.New("the answer of the token service is malformed")
	}
	return nil
}

// tokenIn reads the file that a variable names, each time, since the kubelet rotates it.
func tokenIn(variable string) (string, error) {
	token, err := os.ReadFile(os.Getenv(variable))
	if err != nil {
		return "", fmt.Errorf("%s: %w", variable, err)
	}
	return strings.TrimSpace(string(token)), nil
}
