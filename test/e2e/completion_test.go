package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCompletionAsksThePlane(t *testing.T) {
	t.Parallel()
	newTerminal(t).follow(t, blocksUnder(t, installPage, "Completion in the shell"))
	p, _ := startQuickstart(t)
	p.apply(t, "", `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: quickstart.example.org/v1alpha1, kind: Website, metadata: {name: store, namespace: shop}, spec: {greeting: Hi}}
---
{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: patches}, spec: {package: 'crossplane-contrib/function-patch-and-transform:v0.10.8'}}
---
{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: all}, spec: {actions: [create], namespaces: [default]}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: held, namespace: default}, spec: {forProvider: {}}}`)
	var approval string
	eventually(t, func() (err error) {
		approval, _ = p.monoplane("approvals", "-o", "name")
		return holdsAll(approval, []string{"create"})
	})

	// A line is what is typed before Tab.
	for line, want := range map[string]string{
		"why webs":                     "website",
		"why website.":                 "website.quickstart.example.org",
		"why website/":                 "website/hello",
		"trace -n shop websites ":      "store",
		"trace claim -n sh":            "shop",
		"why file.local.m ":            "held",
		"why website/hello ":           "",
		"why nonsense/":                "",
		"schema website xw":            "xwebsite",
		"kinds nop":                    "nopresource",
		"import role.":                 "role.postgresql.sql.crossplane.io",
		"logs ":                        "patches",
		"logs function/":               "function/patches",
		"approve ":                     strings.TrimSpace(approval),
		"plan -o m":                    "markdown",
		"up --example ":                "quickstart",
		"kubectl get website -n shop ": "store",
		"kubectl get webs":             "websites.quickstart.example.org",
		"kubectl descr":                "describe",

		"why --kubeconfig " + p.as(t, "stranger").kubeconfig + " website/": "",
		"why --server https://127.0.0.1:1 webs":                            "",
	} {
		words := strings.Split(line, " ")
		// Tab offers nothing if a busy plane takes five seconds.
		eventually(t, func() error {
			output, err := p.monoplane(slices.Concat([]string{"__completeNoDesc"}, words)...)
			noError(t, err)
			lines := strings.Fields(output)
			offered := slices.DeleteFunc(lines[:len(lines)-1], func(word string) bool { return !strings.HasPrefix(word, words[len(words)-1]) })
			if len(offered) == 0 && want != "" {
				return fmt.Errorf("%q offers nothing, want %q", line, want)
			}
			if strings.Join(offered, " ") != want || strings.Count("\n"+output, "\n:") != 1 {
				t.Errorf("%q offers %q, want %q", line, output, want)
			}
			return nil
		})
	}
}
