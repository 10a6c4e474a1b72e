package helm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"
)

const (
	maxDownload     = 64 << 20
	downloadTimeout = 5 * time.Minute
	ociScheme       = "oci://"
)

// A source fetches one chart.
type source struct {
	parameters
	client *http.Client
}

// address is where the chart is or, if that is no OCI registry and there is no URL, its repository.
func (p parameters) address() string {
	if p.Chart.URL == "" && strings.HasPrefix(p.Chart.Repository, ociScheme) {
		return strings.TrimSuffix(p.Chart.Repository, "/") + "/" + p.Chart.Name
	}
	return cmp.Or(p.Chart.URL, p.Chart.Repository)
}

// urlNamesVersion reports whether the URL says which version it is, so that chart.version has no say.
func (p parameters) urlNamesVersion() bool {
	return p.Chart.URL != "" && (!strings.HasPrefix(p.Chart.URL, ociScheme) || strings.ContainsAny(path.Base(p.Chart.URL), ":@"))
}

func (p parameters) checkChart() error {
	address, err := url.Parse(p.address())
	switch {
	case p.Chart.URL == "" && (p.Chart.Repository == "" || p.Chart.Name == ""):
		return errors.New("spec.forProvider.chart needs a url, or a repository and a name")
	case err != nil || !slices.Contains([]string{"https", "http", "oci"}, address.Scheme):
		return errors.New("spec.forProvider.chart: the url or repository must start with https://, http:// or oci://")
	case p.Chart.Digest != "" && address.Scheme != "oci":
		return errors.New("spec.forProvider.chart.digest is only for a chart in an OCI registry: remove it")
	}
	return nil
}

func fetchChart(ctx context.Context, r resource) (*chart.Chart, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{InsecureSkipVerify: r.Parameters.InsecureSkipTLSVerify}}
	defer transport.CloseIdleConnections()
	s := source{r.Parameters, &http.Client{Transport: transport}}
	archive, err := s.archive(ctx)
	var loaded *chart.Chart
	if err == nil {
		loaded, err = loader.LoadArchive(bytes.NewReader(archive))
	}
	if err == nil && !s.urlNamesVersion() && !satisfies(loaded.Metadata.Version, s.Chart.Version) {
		err = fmt.Errorf("the chart that was found has the version %s: change or remove the version", loaded.Metadata.Version)
	}
	if err == nil && r.Namespace != "" {
		err = checkSchemas(loaded)
	}
	if err != nil {
		return nil, fmt.Errorf("spec.forProvider.chart: %w", err)
	}
	return loaded, nil
}

func (s source) archive(ctx context.Context) ([]byte, error) {
	if name, found := strings.CutPrefix(s.address(), ociScheme); found {
		return s.pull(ctx, name)
	}
	address, err := url.Parse(s.address())
	if err != nil {
		return nil, err
	}
	if s.Chart.URL != "" {
		return s.get(ctx, address, address)
	}
	return s.fromIndex(ctx, address.JoinPath("index.yaml"))
}

func (s source) fromIndex(ctx context.Context, address *url.URL) ([]byte, error) {
	text, err := s.get(ctx, address, address)
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]struct {
			Version, Digest string
			URLs            []string
		}
	}
	if err := yaml.Unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("%s is not the index of a chart repository", address.Redacted())
	}
	entries := index.Entries[s.Chart.Name]
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	at := newest(versions, s.Chart.Version)
	if at < 0 || len(entries[at].URLs) == 0 {
		return nil, s.noSuchVersion()
	}
	location, err := address.Parse(entries[at].URLs[0])
	if err != nil {
		return nil, err
	}
	if name, found := strings.CutPrefix(location.String(), ociScheme); found {
		if s.Chart.Version = entries[at].Version; location.Host != address.Host {
			s.Username, s.Password = "", ""
		}
		return s.pull(ctx, name)
	}
	archive, err := s.get(ctx, location, address)
	if digest := strings.TrimPrefix(entries[at].Digest, "sha256:"); err == nil && digest != "" && digest != fmt.Sprintf("%x", sha256.Sum256(archive)) {
		return nil, fmt.Errorf("%s does not have the digest that the repository's index gives", location.Redacted())
	}
	return archive, err
}

func (s source) noSuchVersion() error {
	return fmt.Errorf("the repository has no chart %s with the version %q", s.Chart.Name, cmp.Or(s.Chart.Version, "*"))
}

// get sends the login only to the server that the spec names.
func (s source) get(ctx context.Context, address, named *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if s.Username != "" && address.Scheme == named.Scheme && address.Host == named.Host {
		request.SetBasicAuth(s.Username, s.Password)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", address.Redacted(), response.Status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(body) > maxDownload {
		return nil, fmt.Errorf("%s is larger than %d MiB", address.Redacted(), maxDownload>>20)
	}
	return body, err
}

// satisfies reports whether a version is the wanted one, or in the wanted range. Every version satisfies none.
func satisfies(version, wanted string) bool {
	if wanted == "" || version == wanted {
		return true
	}
	parsed, wrongVersion := semver.NewVersion(version)
	allowed, wrongRange := semver.NewConstraint(wanted)
	return wrongVersion == nil && wrongRange == nil && allowed.Check(parsed)
}

// newest returns the index of the version to install, or -1. It takes no pre-release unless asked to.
func newest(versions []string, wanted string) int {
	if exact := slices.Index(versions, wanted); exact >= 0 {
		return exact
	}
	at, best := -1, &semver.Version{}
	for i, version := range versions {
		if parsed, err := semver.NewVersion(version); err == nil && satisfies(version, cmp.Or(wanted, "*")) && (at < 0 || parsed.GreaterThan(best)) {
			at, best = i, parsed
		}
	}
	return at
}

// checkSchemas keeps a tenant's chart from having Helm read the host's files, as a relative reference would, or one in a
// schema that is fetched.
func checkSchemas(loaded *chart.Chart) (err error) {
	var schema any
	if len(loaded.Schema) > 0 && json.Unmarshal(loaded.Schema, &schema) != nil {
		return fmt.Errorf("values.schema.json of %s is not JSON", loaded.Name())
	}
	eachText(schema, "", func(key, text string) {
		refers := slices.Contains([]string{"$ref", "$dynamicRef", "$recursiveRef", "$schema"}, key)
		standard := strings.HasPrefix(text, "http://json-schema.org/") || strings.HasPrefix(text, "https://json-schema.org/")
		if refers && !strings.HasPrefix(text, "#") && !standard {
			err = fmt.Errorf("values.schema.json of %s refers to %q, and a namespaced Release may read no files of the host and no other schemas", loaded.Name(), text)
		}
	})
	for _, dependency := range loaded.Dependencies() {
		err = cmp.Or(err, checkSchemas(dependency))
	}
	return err
}
