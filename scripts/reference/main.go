// Reference writes docs/reference from a built monoplane: the help of its commands, and the CRDs that a new plane serves.
//
// It uses $MONOPLANE_BINARY, or else `make build`, which links nothing if bin/monoplane is up to date.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/monoplane/monoplane/scripts/reference/helptree"
)

// It comes after api/ in go generate's order, so the binary has the new CRDs.
//go:generate go run . ../..

const (
	folder    = "docs/reference"
	generated = "<!-- Written by `make generate`. Do not edit. -->\n\n"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if len(os.Args) != 2 {
		return fmt.Errorf("usage: %s REPOSITORY", filepath.Base(os.Args[0]))
	}
	if err := os.Chdir(os.Args[1]); err != nil {
		return err
	}
	binary := os.Getenv("MONOPLANE_BINARY")
	if binary == "" {
		binary = filepath.Join("bin", "monoplane")
		if output, err := exec.CommandContext(ctx, "make", "build").CombinedOutput(); err != nil {
			return fmt.Errorf("make build: %w\n%s", err, output)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	commands, err := helptree.Read(ctx, binary)
	if err != nil {
		return err
	}
	crds, err := servedCRDs(ctx, binary)
	if err != nil {
		return err
	}
	pages := apiPages(crds)
	pages["cli.md"] = cliPage(commands)
	return write(pages)
}

func cliPage(commands []helptree.Command) string {
	var index, body strings.Builder
	for _, command := range commands {
		if len(command.Path) > 1 && command.Path[0] == "completion" {
			continue
		}
		if len(command.Path) == 1 {
			fmt.Fprintf(&index, "[%[1]s](#monoplane-%[1]s)\n", command.Path[0])
		}
		fmt.Fprintf(&body, "\n## %s\n\n```text\n%s\n```\n", command, strings.TrimSpace(command.Help))
	}
	return "# Commands\n\nThis is what `monoplane help` prints for each command.\n\n" + strings.ReplaceAll(index.String(), ")\n[", "),\n[") + body.String()
}

// write replaces the folder, so that the page of a group that is gone goes too.
func write(pages map[string]string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for name, text := range pages {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(generated+text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
