package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// servedCRDs asks a plane of its own, since the CRDs of providers are put together as it starts.
func servedCRDs(ctx context.Context, binary string) ([]extv1.CustomResourceDefinition, error) {
	home, err := os.MkdirTemp("", "reference-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	monoplane := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, binary, args...)
		command.Env, command.Stderr = []string{"HOME=" + home}, os.Stderr
		return command
	}
	plane := monoplane("up", "--port", "0", "--namespaced-workspaces")
	output, err := plane.StdoutPipe()
	if err == nil {
		err = plane.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = plane.Process.Kill(), plane.Wait() }() // Its data is thrown away.
	if line, _ := bufio.NewReader(output).ReadString('\n'); !strings.Contains(line, "is ready") {
		return nil, fmt.Errorf("the plane did not start: %q", line)
	}
	text, err := monoplane("kubectl", "get", "--raw", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the CRDs: %w", err)
	}
	var list extv1.CustomResourceDefinitionList
	err = json.Unmarshal(text, &list)
	return list.Items, err
}
