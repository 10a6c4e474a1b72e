// Package view works out what each page of the dashboard shows, with one user's credentials.
//
// A page is a method of Viewer. It shows its content at once, and again whenever that may have changed, until its
// context ends. Whatever it shows is bounded in size, and has been masked.
package view

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/approval/desk"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

const (
	// pace is the least time between two looks, so that a burst of changes leads to few.
	pace = 250 * time.Millisecond
	// recheck is for what cannot be watched, and for trying again after a failure.
	recheck = 10 * time.Second
)

// A Page is the type of the methods of Viewer.
type Page[T any] func(ctx context.Context, query url.Values, show func(T, error))

// A Viewer is one user's view of a plane.
type Viewer struct {
	config    *rest.Config
	inventory *inventory.Inventory
	objects   dynamic.Interface
	typed     kubernetes.Interface
	kinds     kindlist.Client
	desk      *desk.Desk
	scope     inventory.Scope
}

// New makes no request. The viewer's watches last as long as the context.
func New(ctx context.Context, config *rest.Config, scope inventory.Scope) (v *Viewer, err error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	v = &Viewer{config: config, scope: scope}
	if v.inventory, err = inventory.New(ctx, config, scope); err != nil {
		return nil, err
	}
	if v.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if v.typed, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	v.kinds = kindlist.Client{REST: v.typed.Discovery().RESTClient()}
	v.desk, err = desk.New(config)
	return v, err
}

// follow calls look now, and after changes to some classes. A slow look is followed by a longer pause.
func (v *Viewer) follow(ctx context.Context, classes []inventory.Class, look func()) {
	changed := v.inventory.Subscribe(ctx, classes...)
	for {
		began := time.Now()
		look()
		time.Sleep(min(max(pace, 2*time.Since(began)), 2*time.Second))
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(recheck):
		}
	}
}

// Paged is one page of a list. Page counts from 1.
type Paged[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
	Page  int `json:"page"`
	Size  int `json:"size"`
}

// pageOf takes the nearest page to the one asked for, since a list may have shrunk.
func pageOf[T any](all []T, query url.Values, size int) Paged[T] {
	asked, _ := strconv.Atoi(query.Get("page"))
	page := max(1, min(asked, (len(all)+size-1)/size))
	return Paged[T]{Items: append([]T{}, all[(page-1)*size:min(page*size, len(all))]...), Total: len(all), Page: page, Size: size}
}
