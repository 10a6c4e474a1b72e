package local

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	localapi "github.com/monoplane/monoplane/api/local"
	"github.com/monoplane/monoplane/internal/external"
)

type (
	files           struct{}
	fileResource    = external.Resource[localapi.FileParameters]
	fileObservation = external.Observation[localapi.FileParameters, localapi.FileObservation]
)

// A wantedFile is what a File asks for.
type wantedFile struct {
	place
	// content is nil if any will do.
	content *string
	secret  bool
	mode    string
}

func wantFile(r fileResource) (wantedFile, error) {
	p, err := locate(r.Namespace, r.Parameters.Directory, r.Parameters.Path, r.ExternalName)
	want := wantedFile{place: p, content: r.Parameters.Content, mode: r.Parameters.Mode}
	if secret, ok := r.Secrets[contentSecretRef]; ok {
		if want.content != nil {
			return want, errors.New("spec.forProvider has both content and contentSecretRef: remove one")
		}
		want.content, want.secret = &secret.Value, true
	}
	return want, err
}

func (files) Identity(r fileResource) (string, error) {
	want, err := wantFile(r)
	return want.identity(), err
}

func (files) Observe(_ context.Context, d *disk, r fileResource) (fileObservation, error) {
	var found fileObservation
	want, err := wantFile(r)
	if err != nil {
		return found, err
	}
	err = d.in(want.place, false, func(folder *os.Root) error {
		info, err := d.find(folder, want.name())
		switch {
		case err != nil:
			return err
		case info.Mode().IsRegular():
			found, err = want.compare(folder, info)
			found.ConnectionDetails = map[string][]byte{"path": []byte(filepath.Join(d.root, string(want.place)))}
			return err
		case r.Deleting:
			return nil // Whatever took the file's place is not ours to remove.
		}
		return inTheWay(info)
	})
	found.Exists = found.Exists && err == nil
	return found, ignoreGone(err, r.Deleting)
}

func (w wantedFile) compare(folder *os.Root, info fs.FileInfo) (fileObservation, error) {
	have, want := formatMode(info.Mode()), formatMode(parseMode(w.mode, info.Mode()))
	found := fileObservation{
		Exists:     true,
		Changes:    external.InPlace("mode", have, &want),
		AtProvider: localapi.FileObservation{Path: string(w.place), Mode: have},
	}
	if info.Mode()&ownerReads != 0 {
		found.LateInit = &localapi.FileParameters{Mode: have}
	}
	if w.content == nil {
		return found, nil
	}
	same, err := w.matches(folder, info)
	switch {
	case err != nil:
		return found, err
	case !same && w.secret:
		found.Changes = append(found.Changes, external.Sensitive(contentSecretRef)...)
	case !same:
		// What the file holds may be anything, so it is not shown.
		found.Changes = append(found.Changes, external.Change{Field: "content", From: "(other content)", To: *w.content})
	case !w.secret:
		sum := sha256.Sum256([]byte(*w.content))
		found.AtProvider.SHA256 = hex.EncodeToString(sum[:])
	}
	return found, nil
}

// matches reads no more of the file than was asked for, however large it has grown.
func (w wantedFile) matches(folder *os.Root, info fs.FileInfo) (bool, error) {
	if info.Size() != int64(len(*w.content)) {
		return false, nil
	}
	file, err := folder.Open(w.name())
	if errors.Is(err, fs.ErrPermission) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, info.Size()+1))
	return string(data) == *w.content, err
}

func (files) Create(_ context.Context, d *disk, r fileResource) (external.Result, error) {
	want, err := wantFile(r)
	if err != nil {
		return external.Result{}, external.NothingCreated(err)
	}
	mode := fileMode
	if want.secret {
		mode = secretFileMode
	}
	return external.Result{}, external.NothingCreated(d.in(want.place, true, func(folder *os.Root) error {
		// Unlike a rename, a link fails if the name has been taken meanwhile.
		return want.write(folder, mode, folder.Link)
	}))
}

func (files) Update(_ context.Context, d *disk, r fileResource, _ external.Diff) (external.Result, error) {
	want, err := wantFile(r)
	if err != nil {
		return external.Result{}, err
	}
	return external.Result{}, d.in(want.place, false, func(folder *os.Root) error {
		info, err := d.find(folder, want.name())
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return inTheWay(info)
		case want.content == nil:
			return folder.Chmod(want.name(), parseMode(want.mode, info.Mode().Perm()))
		}
		return want.write(folder, info.Mode().Perm(), folder.Rename)
	})
}

// temporary is always the same name, so that what a crash left behind is cleared by the next write or delete.
func (w wantedFile) temporary() string {
	sum := sha256.Sum256([]byte(w.name()))
	return ".monoplane-" + hex.EncodeToString(sum[:8])
}

// write fills a temporary file and then gives it its name, so no reader sees half of it.
func (w wantedFile) write(folder *os.Root, defaultMode fs.FileMode, publish func(from, to string) error) error {
	temporary := w.temporary()
	if err := ignoreMissing(folder.Remove(temporary)); err != nil {
		return err
	}
	file, err := folder.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, secretFileMode)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Remove(temporary) }()
	if w.content != nil {
		_, err = file.WriteString(*w.content)
	}
	if err := errors.Join(err, file.Chmod(parseMode(w.mode, defaultMode)), file.Sync(), file.Close()); err != nil {
		return err
	}
	return publish(temporary, w.name())
}

func (files) Delete(_ context.Context, d *disk, r fileResource) error {
	want, err := wantFile(r)
	if err != nil {
		return err
	}
	return ignoreGone(d.in(want.place, false, func(folder *os.Root) error {
		if err := ignoreMissing(folder.Remove(want.temporary())); err != nil {
			return err
		}
		if _, err := d.find(folder, want.name()); err != nil {
			return err
		}
		return folder.Remove(want.name())
	}), true)
}
