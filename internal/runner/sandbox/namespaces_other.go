//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

func findNamespaces(context.Context) (Launcher, error) {
	return nil, errors.New("only Linux has user namespaces")
}
