package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

const (
	maxDocumentBytes = 16 << 20
	maxRedirects     = 10
	// stallTimeout ends a download that has stopped. One that is only slow may take as long as it needs.
	stallTimeout = 2 * time.Minute
)

var (
	errNotFound = errors.New("not found")
	errStalled  = fmt.Errorf("nothing arrived for %s", stallTimeout)
)

// A site downloads what a registry or a mirror points to.
type site struct {
	// loopback is set for one on this machine. Only that may use plain HTTP.
	loopback bool
}

func siteAt(address *url.URL) site { return site{loopback: isLoopback(address)} }

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

func (s site) check(address *url.URL) error {
	if address.Host != "" && (address.Scheme == "https" || address.Scheme == "http" && s.loopback && isLoopback(address)) {
		return nil
	}
	return fmt.Errorf("%s is not an https URL; plain http is only for a server on loopback", shown(address))
}

// shown leaves out the parts of a URL that may be credentials.
func shown(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// copy returns the URL that answered, to which those in the answer are relative.
func (s site) copy(ctx context.Context, to io.Writer, address *url.URL, limit int64) (answered *url.URL, err error) {
	if err := s.check(address); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer stall.Stop()
	defer func() {
		if wordy, ok := errors.AsType[*url.Error](err); ok {
			err = wordy.Err
		}
		if err != nil {
			err = fmt.Errorf("cannot get %s: %w", shown(address), err)
		}
	}()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{CheckRedirect: s.checkRedirect}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	tooLarge := fmt.Errorf("it is larger than %d MiB", limit>>20)
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, errNotFound
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > limit:
		return nil, tooLarge
	}
	size, err := io.Copy(io.MultiWriter(to, postponer{stall}), io.LimitReader(response.Body, limit+1))
	if size > limit {
		return nil, tooLarge
	}
	return response.Request.URL, err
}

func (s site) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return errors.New("too many redirects")
	}
	return s.check(next.URL)
}

// A postponer puts a timer back whenever something is written.
type postponer struct{ timer *time.Timer }

func (p postponer) Write(data []byte) (int, error) {
	p.timer.Reset(stallTimeout)
	return len(data), nil
}

func (s site) readJSON(ctx context.Context, address *url.URL, into any) (*url.URL, error) {
	var body bytes.Buffer
	answered, err := s.copy(ctx, &body, address, maxDocumentBytes)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(body.Bytes(), into); err != nil {
		return nil, fmt.Errorf("%s is not the JSON that was expected: %w", shown(address), err)
	}
	return answered, nil
}

// follow copies what a link in the document at base points to.
func (s site) follow(ctx context.Context, to io.Writer, base *url.URL, link string, limit int64) error {
	address, err := base.Parse(link)
	if err != nil || link == "" {
		return fmt.Errorf("%s lacks a link, or has one that is no URL", shown(base))
	}
	_, err = s.copy(ctx, to, address, limit)
	return err
}

// saveArchive returns the path of the archive in scratch, and its SHA-256 sum.
func (s site) saveArchive(ctx context.Context, base *url.URL, link, scratch string) (path, sum string, err error) {
	file, err := os.Create(filepath.Join(scratch, "download.zip"))
	if err != nil {
		return "", "", err
	}
	hash := sha256.New()
	err = errors.Join(s.follow(ctx, io.MultiWriter(file, hash), base, link, maxArchiveBytes), file.Close())
	return file.Name(), hex.EncodeToString(hash.Sum(nil)), err
}
