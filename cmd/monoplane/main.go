// Monoplane is a control plane for infrastructure, in one binary.
package main

import (
	"os"

	"github.com/monoplane/monoplane/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
