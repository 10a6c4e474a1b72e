package clouds

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// GitHubOwner is the one organisation of the fake.
const GitHubOwner = "example"

// GitHub is a fake of GitHub Enterprise's repositories. Their path is /repos/example/NAME.
type GitHub struct {
	*Store
	// URL is the provider's base_url.
	URL string
}

// StartGitHub returns a fake that lasts as long as the test.
func StartGitHub(t testing.TB) *GitHub {
	t.Helper()
	const repositories = "/repos/" + GitHubOwner + "/"
	store, mux := newStore(), http.NewServeMux()
	mux.HandleFunc("GET /orgs/"+GitHubOwner, always(Document{"login": GitHubOwner, "id": 1}))
	mux.HandleFunc("POST /orgs/"+GitHubOwner+"/repos", func(w http.ResponseWriter, r *http.Request) {
		repository := bodyOf(r)
		repository["id"], repository["full_name"] = 1, fmt.Sprint(GitHubOwner, "/", repository["name"])
		store.answer(w, create, fmt.Sprint(repositories, repository["name"]), repository)
	})
	mux.HandleFunc(repositories+"{name}", func(w http.ResponseWriter, r *http.Request) {
		store.answer(w, changeOf[r.Method], r.URL.Path, bodyOf(r))
	})
	mux.HandleFunc("PUT "+repositories+"{name}/topics", always(Document{"names": []string{}}))
	mux.HandleFunc("GET "+repositories+"{name}/vulnerability-alerts", http.NotFound) // They are off.
	mux.HandleFunc("DELETE "+repositories+"{name}/vulnerability-alerts", always(Document{}))
	server := httptest.NewServer(http.StripPrefix("/api/v3", mux))
	t.Cleanup(server.Close)
	return &GitHub{Store: store, URL: server.URL + "/"}
}
