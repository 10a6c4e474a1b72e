package comptest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/offline/render"
)

// checkGolden compares values, so a golden file may be reformatted, and is then left as it is.
func (t *trial) checkGolden(path string, got []*unstructured.Unstructured, update bool) error {
	rendered, err := manifest.Format(got)
	if err != nil {
		return err
	}
	files := &render.Files{}
	wanted := files.Objects(path)
	stored, err := manifest.Format(wanted)
	switch {
	case files.Err == nil && err == nil && stored == rendered:
		return nil
	case update:
		return t.writeGolden(path, rendered)
	case errors.Is(files.Err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; --update writes it", path)
	case files.Err != nil || err != nil:
		return cmp.Or(files.Err, err)
	}
	t.secrets.learn(wanted)
	before, err := t.linesToShow(wanted)
	if err != nil {
		return err
	}
	after, err := t.linesToShow(got)
	if err != nil {
		return err
	}
	diff, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: before, B: after, FromFile: path, ToFile: "rendered", Context: 3})
	return cmp.Or(err, fmt.Errorf("the output differs from the golden file; if that is meant, run with --update\n%s", strings.TrimSpace(diff)))
}

func (t *trial) linesToShow(objects []*unstructured.Unstructured) ([]string, error) {
	hidden := make([]*unstructured.Unstructured, len(objects))
	for i, shown := range objects {
		hidden[i] = &unstructured.Unstructured{Object: t.secrets.hide(shown.Object).(function.Object)}
	}
	formatted, err := manifest.Format(hidden)
	return difflib.SplitLines(strings.TrimSuffix(formatted, "\n")), err
}

func (t *trial) writeGolden(path, rendered string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(rendered), 0o666); err != nil {
		return err
	}
	t.Result.Updated = path
	return nil
}
