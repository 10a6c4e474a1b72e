// Package helptree reads the help of every command from a built monoplane, as a user sees it.
//
// Importing the commands instead would link the API server once more.
package helptree

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var (
	commandLists = regexp.MustCompile(`(?m)^(?:Available |Additional )?Commands\b.*:\n((?:  .*\n)+)`)
	examples     = regexp.MustCompile(`(?m)^Examples:\n((?:  .*\n)+)`)
)

// A Command is one that help lists.
type Command struct {
	// Path is the words after "monoplane".
	Path []string
	Help string
}

func (c Command) String() string {
	return strings.Join(slices.Concat([]string{"monoplane"}, c.Path), " ")
}

// Examples returns the lines under that heading.
func (c Command) Examples() []string { return linesIn(examples, c.Help) }

// Read returns the command at the path, and then all below it.
func Read(ctx context.Context, binary string, path ...string) ([]Command, error) {
	help, err := exec.CommandContext(ctx, binary, slices.Concat([]string{"help"}, path)...).Output()
	if err != nil {
		return nil, fmt.Errorf("monoplane help %s: %w", strings.Join(path, " "), err)
	}
	all := []Command{{Path: path, Help: string(help)}}
	for _, line := range linesIn(commandLists, string(help)) {
		below, err := Read(ctx, binary, slices.Concat(path, strings.Fields(line)[:1])...)
		if err != nil {
			return nil, err
		}
		all = append(all, below...)
	}
	return all, nil
}

func linesIn(section *regexp.Regexp, help string) []string {
	var lines []string
	for _, match := range section.FindAllStringSubmatch(help, -1) {
		for line := range strings.Lines(match[1]) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}
