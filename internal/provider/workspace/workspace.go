package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/external"
)

type outputs struct {
	Outputs map[string]json.RawMessage `json:"outputs,omitempty"`
}

type (
	request     = external.Resource[parameters]
	observation = external.Observation[parameters, outputs]
)

var (
	// harmless are the actions of a plan that destroy nothing. Any other needs consent.
	harmless = []string{"noop", "create", "read", "update", "move", "import", "remove", "forget"}
	// applyFlags are those that count when a saved plan is applied. The rest of applyArgs go into making it.
	applyFlags = []string{"parallelism", "lock", "lock-timeout"}
)

type workspaces struct{}

// Identity is the object's own, since only the backend could tell whether two workspaces of one name are one.
func (workspaces) Identity(r request) (string, error) {
	if !workspaceName.MatchString(r.ExternalName) {
		return "", fmt.Errorf("the external name %q cannot name a workspace: use letters, digits, dots and dashes", r.ExternalName)
	}
	return fmt.Sprintf("workspace %q of %s", r.ExternalName, strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")), r.Parameters.check()
}

func (workspaces) Observe(ctx context.Context, c *connection, r request) (seen observation, err error) {
	if external.IsPreview(ctx) && len(r.Private) == 0 {
		return seen, nil // Selecting the workspace would create it in the backend.
	}
	release, err := acquire(ctx, c.looks)
	if err != nil {
		return seen, err
	}
	defer release()
	f, err := c.open(ctx, r, !r.Deleting)
	if err != nil {
		return seen, err
	}
	defer f.close()
	found, err := f.readState(ctx)
	switch {
	case err != nil:
		return seen, err
	case r.Deleting && found.empty():
		return seen, os.RemoveAll(f.dir)
	}
	if seen.Exists = !found.empty() || len(r.Private) > 0; !seen.Exists || r.Deleting {
		return seen, nil
	}
	if !r.ReadOnly {
		if seen.Changes, err = f.plan(ctx, append([]string{"-lock=false"}, f.PlanArgs...)); err != nil {
			return seen, err
		}
	}
	if f.memory.Unfinished = f.memory.Unfinished && len(seen.Changes) > 0; f.memory.Unfinished {
		seen.Conditions = []crossplane.Condition{crossplane.False(crossplane.TypeReady, crossplane.ReasonCreating, "No apply has succeeded yet")}
	}
	seen.Private, seen.ConnectionDetails, seen.AtProvider.Outputs = external.Remember(f.memory), map[string][]byte{}, map[string]json.RawMessage{}
	for name, output := range found.Outputs {
		if !output.Sensitive {
			seen.AtProvider.Outputs[name] = output.Value
		}
		var text string
		if seen.ConnectionDetails[name] = external.Remember(output.Value); json.Unmarshal(output.Value, &text) == nil {
			seen.ConnectionDetails[name] = []byte(text)
		}
	}
	return seen, nil
}

// plan returns one change for each resource that the program would act on.
func (f *folder) plan(ctx context.Context, args []string) (changes external.Diff, err error) {
	output, differs, err := f.run(ctx, f.root, slices.Concat([]string{"plan", "-json", "-detailed-exitcode"}, f.variables, args)...)
	if !differs {
		return nil, err
	}
	for _, e := range eventsIn(output) {
		if e.Type == "planned_change" {
			change := external.Change{Field: "module", To: e.Change.Action + " " + e.Change.Resource.Addr}
			if !slices.Contains(harmless, e.Change.Action) {
				change.Destroys = e.Change.Resource.Addr
			}
			changes = append(changes, change)
		}
	}
	if len(changes) == 0 {
		return external.Diff{{Field: "module", To: "update the outputs"}}, nil
	}
	return changes, nil
}

// Rehearse implements external.Rehearser.
func (workspaces) Rehearse(ctx context.Context, c *connection, _, successor request) error {
	f, err := c.open(ctx, successor, false)
	if err != nil {
		return err
	}
	defer f.close()
	changes, err := f.plan(ctx, append([]string{"-lock=false"}, f.PlanArgs...))
	return cmp.Or(err, f.checkRestored(changes))
}

func (workspaces) Create(ctx context.Context, c *connection, r request) (external.Result, error) {
	return apply(ctx, c, r, nil)
}

func (workspaces) Update(ctx context.Context, c *connection, r request, changes external.Diff) (external.Result, error) {
	return apply(ctx, c, r, changes.Destroyed())
}

// apply saves a plan, checks that it destroys no more than was agreed to, and applies that very plan.
func apply(ctx context.Context, c *connection, r request, agreed []string) (result external.Result, err error) {
	f, err := c.open(ctx, r, false)
	if err != nil {
		return result, external.NothingCreated(err)
	}
	defer f.close()
	saved := f.path("plan")
	defer os.Remove(saved)
	planning := slices.DeleteFunc(slices.Clone(f.ApplyArgs), func(arg string) bool { return flagOf(arg) == "auto-approve" })
	changes, err := f.plan(ctx, append(planning, "-out="+saved))
	for _, part := range changes.Destroyed() {
		if !slices.Contains(agreed, part) {
			err = fmt.Errorf("the plan has come to destroy %s, which was not agreed to: if spec.forProvider.applyArgs cause that, put them in planArgs too", part)
		}
	}
	if err = cmp.Or(err, f.checkRestored(changes)); err != nil {
		return result, external.NothingCreated(err)
	}

	args := []string{"apply", "-json"}
	for i, arg := range planning {
		if name := flagOf(arg); slices.Contains(applyFlags, name) {
			if args = append(args, arg); name != "lock" && !strings.Contains(arg, "=") {
				args = append(args, planning[i+1]) // The plan would have failed without it.
			}
		}
	}
	_, _, failure := f.run(ctx, f.root, append(args, saved)...)
	f.memory.Unfinished = failure != nil && (f.memory.Unfinished || len(r.Private) == 0)
	_, err = f.readState(ctx)
	return external.Result{Private: external.Remember(f.memory)}, cmp.Or(failure, err)
}

func (workspaces) Delete(ctx context.Context, c *connection, r request) error {
	f, err := c.open(ctx, r, false)
	if err != nil {
		return err
	}
	defer f.close()
	_, _, err = f.run(ctx, f.root, slices.Concat([]string{"destroy", "-json", "-auto-approve"}, f.variables, f.DestroyArgs)...)
	return err
}
