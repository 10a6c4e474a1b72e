package clouds

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync"
)

// A Document is a resource as a JSON API holds it.
type Document = map[string]any

// A Store holds what a fake API has been told to make, by path.
type Store struct {
	mu        sync.Mutex
	documents map[string]Document
	writes    map[string]int
}

func newStore() *Store {
	return &Store{documents: map[string]Document{}, writes: map[string]int{}}
}

// JSON returns the resource at a path, or "" if there is none.
func (s *Store) JSON(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	document, found := s.documents[strings.ToLower(path)]
	if !found {
		return ""
	}
	text, _ := json.Marshal(document) // It was decoded from JSON.
	return string(text)
}

// Set changes one field of a resource behind the provider's back.
func (s *Store) Set(path, field string, value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.documents[strings.ToLower(path)][field] = value
}

// Writes returns how often a provider has asked to change the resource at a path.
func (s *Store) Writes(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[strings.ToLower(path)]
}

// A change is what a request does to the resource at a path.
type change int

const (
	read change = iota
	create
	put
	merge
	remove
)

var changeOf = map[string]change{http.MethodPost: create, http.MethodPut: put, http.MethodPatch: merge, http.MethodDelete: remove}

// answer makes a change, and answers with the resource.
func (s *Store) answer(w http.ResponseWriter, do change, path string, body Document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path = strings.ToLower(path)
	if do != read {
		s.writes[path]++
	}
	document, found := s.documents[path]
	switch {
	case do == create && found:
		refuse(w, http.StatusConflict)
		return
	case do == create || do == put:
		document, s.documents[path] = body, body
	case !found:
		refuse(w, http.StatusNotFound)
		return
	case do == merge:
		maps.Copy(document, body)
	case do == remove:
		delete(s.documents, path)
	}
	reply(w, http.StatusOK, document)
}

func bodyOf(r *http.Request) Document {
	body := Document{}
	_ = json.NewDecoder(r.Body).Decode(&body) // Most requests have none.
	return body
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The provider may have gone.
}

func refuse(w http.ResponseWriter, status int) {
	reply(w, status, Document{"error": Document{"message": http.StatusText(status)}})
}

func always(body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, body) }
}
