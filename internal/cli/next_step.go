package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/manifest"
)

const (
	startAPlane  = "Start a plane with 'monoplane up', or name one with --kubeconfig."
	listContexts = "'monoplane kubectl config get-contexts' lists the contexts and their clusters."
	askForRight  = "Ask an administrator for the right; 'monoplane kubectl auth can-i --list' shows yours."
	renewSignIn  = "The credentials have expired, or are for another plane: ask its administrator for new ones."
	otherPlane   = "The kubeconfig is for another plane, or another address: use the one that 'monoplane up' prints."
)

// execute runs the command line. An error that comes from a library, and so says only what went wrong, gains a next step.
func execute(root *cobra.Command) error {
	started := false
	for command := range commandsBelow(root) {
		if run := command.RunE; run != nil {
			command.RunE = func(command *cobra.Command, args []string) error {
				started = true
				return run(command, args)
			}
		}
	}
	command, err := root.ExecuteC()
	if err == nil {
		return nil
	}
	step := cmp.Or(stepForPlane(command, err), stepForFile(err), stepForRest(command, err))
	if !started && !strings.Contains(err.Error(), "--help") {
		step = fmt.Sprintf("See '%s --help'.", command.CommandPath())
	}
	if step == "" {
		return err
	}
	return errors.New(strings.TrimSpace(err.Error()) + "\n" + step)
}

// stepForPlane helps with reaching a plane, and with what it refuses.
func stepForPlane(command *cobra.Command, err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreached := errors.AsType[*url.Error](err)
	switch {
	case command.Flag(clientcmd.RecommendedConfigPathFlag) == nil:
		return ""
	case errors.Is(err, syscall.ECONNREFUSED):
		return startAPlane
	case untrusted:
		return otherPlane
	case unreached, apierrors.IsBadRequest(err) && strings.HasPrefix(flagText(command, clientcmd.FlagAPIServer), "http:"):
		return "Check the plane's https address, in --server or the kubeconfig, and that you can reach it."
	case apierrors.IsUnauthorized(err):
		return renewSignIn
	case apierrors.IsForbidden(err) && command.Flag("namespace") != nil:
		return "Check --namespace. " + askForRight
	case apierrors.IsForbidden(err):
		return askForRight
	case apierrors.IsInvalid(err):
		return "Correct that value, and run the command again."
	// client-go gives these no types.
	case clientcmd.IsContextNotFound(err),
		strings.Contains(err.Error(), "does not exist") && flagText(command, clientcmd.FlagContext)+flagText(command, clientcmd.FlagClusterName) != "":
		return listContexts
	case strings.Contains(err.Error(), "error loading config file"):
		return "Name a kubeconfig with --kubeconfig, such as the one that 'monoplane up' prints."
	}
	return ""
}

func stepForFile(err error) string {
	_, unreadable := errors.AsType[manifest.Problem](err)
	switch errno, fromSystem := errors.AsType[syscall.Errno](err); {
	case fromSystem && !strings.Contains(err.Error()+"\n", errno.Error()+"\n"):
		return "" // The line goes on with advice of its own.
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.EISDIR):
		return "Check the path. A relative one starts from the current directory."
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "Choose a path that you may use, or change its permissions."
	case errors.Is(err, syscall.ENOSPC):
		return "Make room on that disk, or choose a path on another."
	case errors.Is(err, manifest.ErrEmpty):
		return "Name a file, or a directory with .yaml, .yml or .json files, whose objects have an apiVersion and a kind."
	case unreadable:
		return "Correct the file; 'monoplane validate FILE' checks it with no plane."
	case errors.Is(err, archive.ErrNotABackup):
		return "Name a file that 'monoplane backup' wrote."
	case errors.Is(err, archive.ErrWrongKey):
		return "Pass the --identity or --passphrase-file that it was made for."
	}
	return ""
}

func stepForRest(command *cobra.Command, err error) string {
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Check the address, and that its server is running."
	case errors.Is(err, context.DeadlineExceeded) && command.Flag("timeout") != nil:
		return "Pass a longer --timeout."
	}
	return ""
}

// messageSteps are by a part of the message, for errors that come as text: those of kubectl, and those in a plan.
var messageSteps = []struct{ part, step string }{
	{"was refused - did you specify", startAPlane},
	{syscall.ECONNREFUSED.Error(), startAPlane},
	{"tls: failed to verify certificate", otherPlane},
	{"You must be logged in", renewSignIn},
	{"is forbidden: User", askForRight},
	{"context was not found", listContexts},
	{"doesn't have a resource type", "'monoplane kubectl api-resources' lists the kinds."},
}

func stepForMessage(message string) string {
	for _, known := range messageSteps {
		if strings.Contains(message, known.part) {
			return known.step
		}
	}
	return ""
}
