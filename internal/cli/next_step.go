package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/manifest"
)

const startAPlane = "Start a plane with 'monoplane up', or name one with --kubeconfig."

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
	step := nextStep(command, err)
	if !started && !strings.Contains(err.Error(), "--help") {
		step = fmt.Sprintf("See '%s --help'.", command.CommandPath())
	}
	if step == "" {
		return err
	}
	return errors.New(strings.TrimSpace(err.Error()) + "\n" + step)
}

func nextStep(command *cobra.Command, err error) string {
	asksAPlane := command.Flags().Lookup(clientcmd.FlagContext) != nil
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreadable := errors.AsType[manifest.Problem](err)
	switch {
	case asksAPlane && errors.Is(err, syscall.ECONNREFUSED):
		return startAPlane
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Check the address, and that its server is running."
	case asksAPlane && untrusted:
		return "The kubeconfig is for another plane, or another address: use the one that 'monoplane up' prints."
	case apierrors.IsUnauthorized(err):
		return "The credentials have expired, or are for another plane: ask its administrator for new ones."
	case apierrors.IsForbidden(err):
		return "Check --namespace, or ask an administrator for the right; 'monoplane kubectl auth can-i --list' shows yours."
	case strings.Contains(err.Error(), "does not exist") && flagText(command, clientcmd.FlagContext)+flagText(command, clientcmd.FlagClusterName) != "":
		return "'monoplane kubectl config get-contexts' lists the contexts and their clusters."
	case asksAPlane && strings.Contains(err.Error(), "error loading config file"):
		return "Name a kubeconfig with --kubeconfig or KUBECONFIG, such as the one that 'monoplane up' prints."
	case hasAdviceAfterErrno(err):
		return ""
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "Check the path. A relative one starts from the current directory."
	case errors.Is(err, fs.ErrPermission):
		return "Choose a path that you may use, or change its permissions."
	case errors.Is(err, manifest.ErrEmpty):
		return "Name a file, or a directory with .yaml, .yml or .json files, whose objects have an apiVersion and a kind."
	case unreadable:
		return "Correct the file; 'monoplane validate FILE' checks it with no plane."
	case errors.Is(err, context.DeadlineExceeded) && command.Flags().Lookup("timeout") != nil:
		return "Pass a longer --timeout."
	}
	return ""
}

// hasAdviceAfterErrno reports whether a message goes on, on the same line, past what the system said.
func hasAdviceAfterErrno(err error) bool {
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	_, after, _ := strings.Cut(err.Error(), errno.Error())
	return fromSystem && strings.HasPrefix(strings.TrimPrefix(after, ")"), ": ")
}
