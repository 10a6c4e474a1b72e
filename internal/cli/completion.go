package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/approval/desk"
	"github.com/monoplane/monoplane/internal/kindlist"
	"github.com/monoplane/monoplane/internal/kubeconfig"
	"github.com/monoplane/monoplane/internal/served"
)

// completionPatience bounds how long a press of Tab waits for a plane.
const completionPatience = 5 * time.Second

var (
	completeKinds     = live(func(l lookup, _ []string, typed string) ([]string, error) { return l.kinds(typed) })
	completeObject    = live(lookup.object)
	completePackages  = live(lookup.packages)
	completeApprovals = live(lookup.approvals)
	completeManaged   = live(lookup.managedKinds)
)

// addCompletion adds the completion command, and completes the flags that name a plane's namespace or context.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"bash":       "  source <(monoplane completion bash)",
		"zsh":        "  source <(monoplane completion zsh)",
		"fish":       "  monoplane completion fish | source",
		"powershell": "  monoplane completion powershell | Out-String | Invoke-Expression",
	}
	for command := range commandsBelow(root) {
		if command.HasParent() && command.Parent().Name() == "completion" {
			command.Example, command.Parent().Example = examples[command.Name()], examples["bash"]
		}
		if command.Flags().Lookup(clientcmd.FlagContext) == nil {
			continue
		}
		_ = command.RegisterFlagCompletionFunc(clientcmd.FlagContext, completeContexts)
		_ = command.RegisterFlagCompletionFunc("namespace", live(lookup.namespaces)) // It may have no such flag.
	}
}

// offer completes a flag with fixed words.
func offer(command *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func flagText(command *cobra.Command, name string) string {
	text, _ := command.Flags().GetString(name) // A flag that the command lacks is as good as empty.
	return text
}

func completeContexts(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = flagText(command, clientcmd.RecommendedConfigPathFlag)
	file, err := rules.Load()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return startingWith(typed, slices.Collect(maps.Keys(file.Contexts))), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !strings.HasPrefix(word, typed) })
}

// A lookup asks the plane that the flags so far name.
type lookup struct {
	ctx    context.Context
	config *rest.Config
	client *served.Client
	// namespace is the flag's, or else the kubeconfig's.
	namespace string
}

// live completes with what a plane has. If the plane cannot be asked, it offers nothing, and prints nothing.
func live(find func(l lookup, args []string, typed string) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
		defer cancel()
		var words []string
		l, err := newLookup(ctx, command)
		if err == nil {
			words, err = find(l, args, typed)
		}
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
		}
		return startingWith(typed, words), cobra.ShellCompDirectiveNoFileComp
	}
}

func newLookup(ctx context.Context, command *cobra.Command) (l lookup, err error) {
	plane := kubeconfig.Choice{
		Kubeconfig: flagText(command, clientcmd.RecommendedConfigPathFlag), Context: flagText(command, clientcmd.FlagContext),
		Cluster: flagText(command, clientcmd.FlagClusterName), Server: flagText(command, clientcmd.FlagAPIServer),
	}
	l.ctx = ctx
	if l.config, err = plane.Config(); err != nil {
		return l, err
	}
	l.config.Timeout, l.config.WarningHandler = completionPatience, rest.NoWarnings{}
	if l.namespace = flagText(command, "namespace"); l.namespace == "" {
		if l.namespace, err = plane.Namespace(); err != nil {
			return l, err
		}
	}
	l.client, err = served.New(l.config)
	return l, err
}

// kinds adds the group once a dot has been typed.
func (l lookup) kinds(typed string) ([]string, error) {
	all, err := l.client.Kinds()
	var words []string
	for _, kind := range all {
		if strings.Contains(typed, ".") {
			words = append(words, kind.Singular()+"."+kind.Group)
		} else {
			words = append(words, kind.Singular())
		}
	}
	return words, err
}

// names passes over a kind that the user may not list, since a twin in another group may have what they mean.
func (l lookup) names(prefix string, words ...string) ([]string, error) {
	all, err := l.client.Kinds()
	var found []string
	asked := map[schema.GroupKind]bool{}
	for _, kind := range all {
		if !slices.ContainsFunc(words, kind.IsCalled) || asked[kind.GroupKind()] {
			continue
		}
		asked[kind.GroupKind()] = true
		names, _ := l.client.Names(l.ctx, kind, l.namespace)
		for _, name := range names {
			found = append(found, prefix+name)
		}
	}
	return found, err
}

// object completes KIND/NAME, or KIND and then NAME.
func (l lookup) object(args []string, typed string) ([]string, error) {
	switch kind, _, named := strings.Cut(typed, "/"); {
	case len(args) == 0 && named:
		return l.names(kind+"/", kind)
	case len(args) == 0:
		return l.kinds(typed)
	case len(args) == 1 && !strings.Contains(args[0], "/"):
		return l.names("", args[0])
	}
	return nil, nil
}

func (l lookup) namespaces([]string, string) ([]string, error) { return l.names("", "namespaces") }

func (l lookup) packages(args []string, typed string) ([]string, error) {
	const group = ".pkg.crossplane.io"
	if len(args) > 0 {
		return nil, nil
	} else if kind, _, named := strings.Cut(typed, "/"); named {
		return l.names(kind+"/", kind+group)
	}
	return l.names("", "provider"+group, "function"+group)
}

func (l lookup) approvals(args []string, _ string) ([]string, error) {
	approvals, err := desk.New(l.config)
	if err != nil {
		return nil, err
	}
	waiting, err := approvals.List(l.ctx, "", false)
	var names []string
	for _, one := range waiting {
		if !slices.Contains(args, one.Name) {
			names = append(names, one.Name)
		}
	}
	return names, err
}

// managedKinds includes those that are not active, also by their Terraform types.
func (l lookup) managedKinds(_ []string, typed string) ([]string, error) {
	connection, err := discovery.NewDiscoveryClientForConfig(l.config)
	if err != nil {
		return nil, err
	}
	all, err := kindlist.Client{REST: connection.RESTClient()}.Kinds(l.ctx)
	var words []string
	for _, kind := range all {
		name := strings.ToLower(kind.Kind)
		if strings.Contains(typed, ".") {
			name = strings.ToLower(kind.GroupKinds()[0].String())
		}
		if words = append(words, name); kind.TerraformType != "" {
			words = append(words, kind.TerraformType)
		}
	}
	return words, err
}

// completeImport offers kinds, and files where no kind fits.
func completeImport(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	words, _ := completeManaged(command, args, typed)
	return words, cobra.ShellCompDirectiveDefault
}

func completePackageKind(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return []string{"configuration", "function", "provider"}, cobra.ShellCompDirectiveNoFileComp
}
