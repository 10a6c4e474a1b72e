package kindlist

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/endpoint"
)

// A Source has some of a plane's kinds.
type Source interface {
	Kinds() []Kind
	// Example returns a manifest for one of those.
	Example(kind Kind) (string, error)
}

// A List is the answer at Path.
type List struct {
	Items []Kind `json:"items"`
}

// detail is the answer at Path/NAME.
type detail struct {
	Kind
	Example string `json:"example"`
}

// Handler serves the kinds of all the sources. It activates none.
func Handler(sources ...Source) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Path, func(w http.ResponseWriter, _ *http.Request) {
		var list List
		for _, source := range sources {
			list.Items = append(list.Items, source.Kinds()...)
		}
		endpoint.Answer(w, list)
	})
	mux.HandleFunc("GET "+Path+"/{name}", func(w http.ResponseWriter, request *http.Request) {
		described, failure := describe(sources, request.PathValue("name"))
		if failure != nil {
			endpoint.Refuse(w, failure)
			return
		}
		endpoint.Answer(w, described)
	})
	return mux
}

func describe(sources []Source, name string) (detail, *apierrors.StatusError) {
	for _, source := range sources {
		kinds := source.Kinds()
		if i := slices.IndexFunc(kinds, func(kind Kind) bool { return kind.Name == name }); i >= 0 {
			example, err := source.Example(kinds[i])
			if err != nil {
				return detail{}, apierrors.NewInternalError(err)
			}
			return detail{Kind: kinds[i], Example: example}, nil
		}
	}
	return detail{}, apierrors.NewNotFound(schema.GroupResource{Group: Group, Resource: Resource}, name)
}

// A Client asks a plane.
type Client struct{ REST rest.Interface }

// Kinds returns all of the plane's kinds.
func (c Client) Kinds(ctx context.Context) ([]Kind, error) {
	list, err := get[List](ctx, c.REST.Get().AbsPath(Path))
	if apierrors.IsNotFound(err) {
		err = errors.New("that server does not run Monoplane: check KUBECONFIG, or pass --kubeconfig")
	}
	return list.Items, err
}

// Example returns a manifest for a kind.
func (c Client) Example(ctx context.Context, kind Kind) (string, error) {
	described, err := get[detail](ctx, c.REST.Get().AbsPath(Path, kind.Name))
	return described.Example, err
}

func get[T any](ctx context.Context, request *rest.Request) (content T, err error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return content, fmt.Errorf("cannot ask the plane for its kinds: %w", err)
	}
	body, _ := result.Raw()
	err = json.Unmarshal(body, &content)
	return content, err
}
