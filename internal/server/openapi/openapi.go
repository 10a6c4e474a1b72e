// Package openapi serves the API server's OpenAPI documents, and builds each only when a client asks for it.
//
// Kubernetes builds them all as it starts and keeps their trees, which for an empty plane is more than a third of its
// heap. Switch that off, and give a Handler the paths V2 and V3.
package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/emicklei/go-restful/v3"
	"github.com/munnerz/goautoneg"
	crdlisters "k8s.io/apiextensions-apiserver/pkg/client/listers/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/handler"
	"k8s.io/kube-openapi/pkg/handler3"
)

// V2 is one document for everything. V3 is an index, with a document for each group and version below it.
const (
	V2 = "/openapi/v2"
	V3 = "/openapi/v3"
)

const jsonType = "application/json"

// A Handler serves the documents. Set its exported fields before the first request.
type Handler struct {
	// Services are the built-in kinds' routes, which the two configs describe. Version changes whenever they may have.
	Services []*restful.WebService
	V2Config *common.Config
	V3Config *common.OpenAPIV3Config
	Version  string
	CRDs     crdlisters.CustomResourceDefinitionLister

	// mu also keeps a crowd of clients from building one document many times over.
	mu    sync.Mutex
	built map[string]*document
}

// A document is kept encoded, which takes a fraction of the memory of its tree.
type document struct {
	hash           string
	json, protobuf []byte
}

// An edition is what differs between the versions of OpenAPI.
type edition struct {
	name       string
	build      func(*Handler, source) (any, error)
	toProtobuf func(json []byte) ([]byte, error)
}

var (
	second = edition{"v2", (*Handler).buildV2, handler.ToProtoBinary}
	third  = edition{"v3", (*Handler).buildV3, handler3.ToV3ProtoBinary}
)

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	sources := h.sources()
	switch from, found := sources[r.URL.Path]; {
	case r.URL.Path == V3:
		serveIndex(w, r, sources)
	case !found:
		http.NotFound(w, r)
	case r.URL.Path == V2:
		h.serveDocument(w, r, second, sources)
	case r.URL.Query().Has("hash") && r.URL.Query().Get("hash") != from.hash():
		http.Redirect(w, r, r.URL.Path+"?hash="+from.hash(), http.StatusFound)
	default:
		h.serveDocument(w, r, third, sources)
	}
}

func serveIndex(w http.ResponseWriter, r *http.Request, sources map[string]source) {
	index := handler3.OpenAPIV3Discovery{Paths: map[string]handler3.OpenAPIV3DiscoveryGroupVersion{}}
	for path, from := range sources {
		if name, below := strings.CutPrefix(path, V3+"/"); below {
			index.Paths[name] = handler3.OpenAPIV3DiscoveryGroupVersion{ServerRelativeURL: path + "?hash=" + from.hash()}
		}
	}
	content, _ := json.Marshal(index) // Strings always can be.
	send(w, r, jsonType, sources[V2].hash(), content)
}

func (h *Handler) serveDocument(w http.ResponseWriter, r *http.Request, e edition, sources map[string]source) {
	w.Header().Add("Vary", "Accept")
	contentType, acceptable := e.negotiate(r.Header.Get("Accept"))
	if !acceptable {
		w.WriteHeader(http.StatusNotAcceptable)
		return
	}
	content, err := h.encode(e, r.URL.Path, sources, contentType)
	if err != nil {
		http.Error(w, fmt.Sprintf("cannot build %s: %v", r.URL.Path, err), http.StatusInternalServerError)
		return
	}
	if e.name == third.name && r.URL.Query().Has("hash") {
		w.Header().Set("Cache-Control", "public, immutable")
		w.Header().Set("Expires", time.Now().AddDate(1, 0, 0).UTC().Format(http.TimeFormat))
	}
	send(w, r, contentType, sources[r.URL.Path].hash(), content)
}

func (e edition) negotiate(accept string) (contentType string, acceptable bool) {
	if accept == "" {
		return jsonType, true
	}
	protobuf := "application/com.github.proto-openapi.spec." + e.name + ".v1.0+protobuf"
	for _, clause := range goautoneg.ParseAccept(accept) {
		// Clients still ask for an older name with an @, which is not valid in an answer.
		switch strings.Replace(clause.Type+"/"+clause.SubType, "@", ".", 1) {
		case jsonType, "application/*", "*/*":
			return jsonType, true
		case protobuf:
			return protobuf, true
		}
	}
	return "", false
}

func (h *Handler) encode(e edition, path string, sources map[string]source, contentType string) (_ []byte, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.built == nil {
		h.built = map[string]*document{}
	}
	maps.DeleteFunc(h.built, func(path string, old *document) bool { return old.hash != sources[path].hash() })
	d := h.built[path]
	if d == nil {
		tree, err := e.build(h, sources[path])
		if err != nil {
			return nil, err
		}
		d = &document{hash: sources[path].hash()}
		if d.json, err = json.Marshal(tree); err != nil {
			return nil, err
		}
		h.built[path] = d
	}
	if contentType == jsonType {
		return d.json, nil
	}
	if d.protobuf == nil {
		d.protobuf, err = e.toProtobuf(d.json)
	}
	return d.protobuf, err
}

func send(w http.ResponseWriter, r *http.Request, contentType, hash string, content []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Etag", strconv.Quote(hash))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
