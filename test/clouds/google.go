package clouds

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// GoogleProject is the project of the fake's key.
const GoogleProject = "dummy-project"

// Google is a fake of Pub/Sub's topics and Cloud Storage's buckets. Their paths are /v1/projects/P/topics/NAME and /storage/v1/b/NAME.
type Google struct {
	*Store
	// Env points the provider at the fake.
	Env []string
	// Key is a service account's JSON key.
	Key string
}

// StartGoogle returns a fake that lasts as long as the test.
func StartGoogle(t testing.TB) *Google {
	t.Helper()
	store, mux := newStore(), http.NewServeMux()
	mux.HandleFunc("POST /token", always(Document{"access_token": "dummy", "token_type": "Bearer", "expires_in": 3600}))
	mux.HandleFunc("/v1/projects/{project}/topics/{name}", func(w http.ResponseWriter, r *http.Request) {
		do, topic := changeOf[r.Method], bodyOf(r)
		if inner, isUpdate := topic["topic"].(Document); isUpdate {
			topic = inner
		} else if do == put {
			do = create
		}
		topic["name"] = r.URL.Path[len("/v1/"):]
		store.answer(w, do, r.URL.Path, topic)
	})
	mux.HandleFunc("POST /storage/v1/b", func(w http.ResponseWriter, r *http.Request) {
		bucket := bodyOf(r)
		bucket["id"], bucket["projectNumber"], bucket["storageClass"] = bucket["name"], "1", "STANDARD"
		store.answer(w, create, fmt.Sprint(r.URL.Path, "/", bucket["name"]), bucket)
	})
	mux.HandleFunc("/storage/v1/b/{name}", func(w http.ResponseWriter, r *http.Request) {
		store.answer(w, changeOf[r.Method], r.URL.Path, bodyOf(r))
	})
	mux.HandleFunc("GET /storage/v1/b/{name}/{contents}/", always(Document{}))
	mux.HandleFunc("GET /storage/v1/b/{name}/{contents}", always(Document{}))
	// A bucket knows only its project's number, which the provider looks up.
	mux.HandleFunc("GET /compute/v1/projects/1", always(Document{"name": GoogleProject}))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &Google{
		Store: store,
		Env: []string{
			"GOOGLE_PUBSUB_CUSTOM_ENDPOINT=" + server.URL + "/v1/", "GOOGLE_STORAGE_CUSTOM_ENDPOINT=" + server.URL + "/storage/v1/",
			"GOOGLE_COMPUTE_CUSTOM_ENDPOINT=" + server.URL + "/compute/v1/",
		},
		Key: googleKey(t, server.URL+"/token"),
	}
}

// googleKey belongs to a universe of its own, so that no service's default address is Google's.
func googleKey(t testing.TB, tokenURL string) string {
	t.Helper()
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	key, err := json.Marshal(map[string]string{
		"type": "service_account", "project_id": GoogleProject, "client_email": "dummy@" + GoogleProject + ".localhost",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})),
		"token_uri":   tokenURL, "universe_domain": "google.localhost",
	})
	if err != nil {
		t.Fatal(err)
	}
	return string(key)
}
