package logs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"
)

const (
	// Path is the API group in which a plane serves the resources providerlogs and functionlogs, so RBAC can name them.
	Path = "/apis/logs.monoplane.dev/v1alpha1"

	followInterval = 100 * time.Millisecond
)

// path names a log. To follow one is to watch it, which the API server lets last.
func (n Name) path(follow bool) string {
	if follow {
		return Path + "/watch/" + n.Kind + "logs/" + n.Package
	}
	return Path + "/" + n.Kind + "logs/" + n.Package
}

// Handler answers authorised requests below Path. Those that follow a log end with the context.
func (f Folder) Handler(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	for _, kind := range []string{Provider, Function} {
		for _, follow := range []bool{false, true} {
			mux.HandleFunc("GET "+Name{Kind: kind, Package: "{name}"}.path(follow), func(w http.ResponseWriter, request *http.Request) {
				serving, cancel := context.WithCancel(request.Context())
				defer cancel()
				defer context.AfterFunc(ctx, cancel)()
				f.serve(w, request.WithContext(serving), kind, follow)
			})
		}
	}
	return mux
}

func (f Folder) serve(w http.ResponseWriter, request *http.Request, kind string, follow bool) {
	name, err := ParseName(kind + "/" + request.PathValue("name"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	older, current := f.files(name)
	past, _ := os.ReadFile(older) // Most logs have not grown that long.
	file, err := os.Open(current)
	if err != nil {
		http.NotFound(w, request)
		return
	}
	defer func() { _ = file.Close() }()
	recent, err := io.ReadAll(file)
	if err != nil {
		http.Error(w, "cannot read the log", http.StatusInternalServerError)
		return
	}
	text := slices.Concat(past, recent)
	if lines, err := strconv.Atoi(request.FormValue("tailLines")); err == nil && lines >= 0 {
		text = lastLines(text, lines)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, err = w.Write(text)
	for follow && errors.Join(err, http.NewResponseController(w).Flush()) == nil {
		select {
		case <-request.Context().Done():
			return
		case <-time.After(followInterval):
			file, err = copyMore(w, file)
		}
	}
}

// copyMore returns the file to go on with, which is another once the writer has moved on.
func copyMore(to io.Writer, file *os.File) (*os.File, error) {
	open, _ := file.Stat()
	named, missing := os.Stat(file.Name())
	if _, err := io.Copy(to, file); err != nil || missing != nil || os.SameFile(open, named) {
		return file, err
	}
	next, err := os.Open(file.Name())
	if err != nil {
		return file, nil
	}
	return next, file.Close()
}

func lastLines(text []byte, lines int) []byte {
	start := len(text)
	for ; lines > 0 && start > 0; lines-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}
