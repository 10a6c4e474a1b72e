package local

import (
	"context"
	"log/slog"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// A watcher reports changes in the folders that resources have looked into.
type watcher struct {
	root string

	mu     sync.Mutex
	notify *fsnotify.Watcher
	// below holds, for each watched folder, the places at or below it that have been looked at.
	below  map[string]map[place]bool
	warned bool
}

// add watches a folder on behalf of a place. It watches even before run, so no change is missed.
// Without a watch, polling still finds the change.
func (w *watcher) add(folder string, p place) {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.start()
	if err == nil && w.below[folder] == nil {
		if err = w.notify.Add(filepath.Join(w.root, folder)); err == nil {
			w.below[folder] = map[place]bool{}
		}
	}
	if err == nil {
		w.below[folder][p] = true
	} else if ignoreMissing(err) != nil && !w.warned {
		w.warned = true
		slog.Warn("Cannot watch a folder of the local root, so changes there are found only by polling", "folder", folder, "error", err)
	}
}

func (w *watcher) start() (err error) {
	if w.notify == nil {
		w.below = map[string]map[place]bool{}
		w.notify, err = fsnotify.NewWatcher()
	}
	return err
}

func (w *watcher) run(ctx context.Context, changed func(identity string)) error {
	w.mu.Lock()
	err := w.start()
	notify := w.notify
	w.mu.Unlock()
	if err != nil {
		return err
	}
	for {
		var places []place
		select {
		case <-ctx.Done():
			return notify.Close()
		case event := <-notify.Events:
			if relative, err := filepath.Rel(w.root, event.Name); err == nil {
				places = w.touched(filepath.ToSlash(relative), event.Has(fsnotify.Remove|fsnotify.Rename))
			}
		case <-notify.Errors:
			// Events were lost, so anything may have changed.
			places = w.touched(".", true)
		}
		for _, p := range places {
			changed(p.identity())
		}
	}
}

// touched returns the places that a change to one name may concern, and forgets what is gone:
// looking at those places again watches whatever is there by then.
func (w *watcher) touched(name string, gone bool) []place {
	w.mu.Lock()
	defer w.mu.Unlock()
	places := []place{place(name)}
	if !gone {
		return places
	}
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		delete(w.below[folder], place(name))
		// A Directory that is being deleted waits for its last file to go.
		places = append(places, place(folder))
	}
	if w.below[name] == nil {
		return places
	}
	for p := range w.below[name] {
		places = append(places, p)
	}
	for folder := range w.below {
		if name == "." || folder == name || strings.HasPrefix(folder, name+"/") {
			_ = w.notify.Remove(filepath.Join(w.root, folder)) // The kernel may have dropped it already.
			delete(w.below, folder)
		}
	}
	return places
}
