package plan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/mask"
)

// Notes on changes, and warnings.
const (
	NotePackaged = "its provider runs as a package and cannot be asked, so this is only the change to the spec"
	WarningBusy  = "its external resource is being changed at this moment, so it was not looked at"
	noteUnsure   = "an input is known only after apply, so the provider could not be asked about it; it may need a replacement"
	noteInUse    = "a Usage holds up its deletion for as long as that exists"
	noteMaybe    = "whether this happens depends on a value that is known only after apply"
)

// An address names an object alike in every run, although its name may be made up.
type address string

// An outcome is what one run found.
type outcome struct {
	changes map[address]*located
	objects map[address]api.Object
	// errors and warnings are about the manifests, and remarks about what they lead to.
	errors, warnings []api.Message
	remarks          []remark
	// guessed is set if a made-up value may have gone into another.
	guessed bool
}

type located struct {
	api.Change
	// line ends with the object's own address.
	line []address
}

type remark struct {
	about   address
	text    string
	isError bool
}

// A finding is an object that a run has touched, and that the caller may see.
type finding struct {
	ref     kube.Ref
	entry   *entry
	subject *subject
	lineage []*unstructured.Unstructured
}

func (f finding) object() *unstructured.Unstructured { return f.lineage[len(f.lineage)-1] }
func (f finding) root() kube.Ref                     { return kube.RefOf(f.lineage[0]).Unversioned() }

func byName(a, b *unstructured.Unstructured) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetKind(), b.GetKind()))
}

func (r *run) findings(ctx context.Context) []finding {
	refs := slices.Collect(maps.Keys(r.ledger))
	for ref := range r.subjects {
		if r.ledger[ref] == nil {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b kube.Ref) int { return cmp.Compare(a.Name, b.Name) })
	var findings []finding
	for _, ref := range refs {
		f := finding{ref: ref, entry: r.ledger[ref], subject: cmp.Or(r.subjects[ref], &subject{})}
		if f.entry == nil {
			unchanged := r.get(ctx, ref)
			f.entry = &entry{before: unchanged, after: unchanged}
		}
		if object := cmp.Or(f.entry.after, f.entry.before); object != nil && !r.isMachinery(object) {
			if f.lineage = r.lineage(ctx, object); len(f.lineage) > 0 {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func (r *run) outcome(ctx context.Context) *outcome {
	o := &outcome{changes: map[address]*located{}, objects: map[address]api.Object{}}
	findings := r.findings(ctx)
	masks, everywhere := r.masks(findings)
	for _, message := range r.errors {
		message.Text = everywhere.Hide(message.Text)
		o.errors = append(o.errors, message)
	}
	o.warnings = r.warnings
	failing, waiting := map[kube.Ref]bool{}, r.newWaiting(ctx)
	for _, f := range findings {
		failing[f.root()] = failing[f.root()] || f.subject.err != nil && len(f.lineage) > 1
	}
	for _, f := range findings {
		hidden := masks[f.root()]
		line := r.locate(o, f.lineage, hidden)
		own := line[len(line)-1]
		foreseen := r.rehearsal.Foreseen(f.ref)
		packaged := r.isPackaged(ctx, f.ref)
		o.guessed = o.guessed || f.entry.before == nil && (r.roleOf(f.ref) > roleComposition || packaged) || foreseen.Action == api.Create || foreseen.Action == api.Replace
		if change := describe(f, foreseen, packaged, hidden); change.Action != api.None || change.External != nil {
			waiting.note(ctx, f, &change)
			o.changes[own] = &located{Change: change, line: line}
		}
		// A claim only repeats what fails below it.
		if text, isError := remarkOn(f, foreseen); text != "" && (r.roleOf(f.ref) != roleClaim || !failing[f.ref]) {
			o.remarks = append(o.remarks, remark{about: own, text: hidden.Hide(text), isError: isError})
		}
	}
	o.warnings = append(o.warnings, waiting.warnings()...)
	return o
}

// locate returns the addresses of a lineage, and notes what they stand for.
func (r *run) locate(o *outcome, lineage []*unstructured.Unstructured, hidden *mask.Mask) []address {
	line := make([]address, len(lineage))
	for i, object := range lineage {
		ref, named := kube.RefOf(object), objectOf(object)
		named.Name = hidden.HideName(named.Name)
		line[i] = address(ref.Kind.Group + " " + ref.String())
		if e := r.ledger[ref.Unversioned()]; e != nil && e.before != nil {
			named.UID = string(e.before.GetUID())
		} else if e != nil {
			named.UID = ""
			if i > 0 {
				line[i] = line[i-1] + address("/"+ref.Kind.Kind+"/"+named.ResourceName+"/"+function.Field[string](object.Object, "type"))
			}
		}
		for other, taken := o.objects[line[i]]; taken && other != named; other, taken = o.objects[line[i]] {
			line[i] += "+"
		}
		o.objects[line[i]] = named
	}
	return line
}

func objectOf(object *unstructured.Unstructured) api.Object {
	named := api.Object{
		APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName(),
		UID: string(object.GetUID()), ResourceName: compose.ResourceName(object),
	}
	if external.IsGuessed(named.Name) {
		named.Name = ""
	}
	return named
}

func describe(f finding, foreseen managed.Foreseen, packaged bool, hidden *mask.Mask) api.Change {
	change, e := api.Change{Action: api.None}, f.entry
	switch {
	case e.after == nil || e.after.GetDeletionTimestamp() != nil && e.after != e.before:
		change.Action = api.Delete
		if cause.IsProtected(f.object()) {
			change.Notes = append(change.Notes, noteInUse)
		}
		if ready := crossplane.ConditionOf(f.object().Object, crossplane.TypeReady); e.after != nil && ready.Message != "" {
			change.Notes = append(change.Notes, hidden.Hide(ready.Message))
		}
	case e.before == nil:
		change.Action, change.Fields = api.Create, hidden.Fields(e.fields())
	case e.before.GetUID() != e.after.GetUID():
		change.Action, change.Fields = api.Replace, hidden.Fields(e.fields())
	default:
		if change.Fields = hidden.Fields(e.fields()); len(change.Fields) > 0 {
			change.Action = api.Update
		}
	}
	if foreseen.Action != "" {
		change.External = &api.External{Action: foreseen.Action, Waits: hidden.Hide(foreseen.Waits), Fields: hidden.Fields(externalFields(foreseen))}
		if !external.IsGuessed(foreseen.Identity) {
			change.External.Identity = hidden.HideName(foreseen.Identity)
		}
	}
	if foreseen.Unsure && foreseen.Action != api.Create {
		change.Notes = append(change.Notes, noteUnsure)
	}
	if packaged {
		change.Notes = append(change.Notes, NotePackaged)
	}
	return change
}

// remarkOn says why an object would get stuck, or why the plan for it may be incomplete.
func remarkOn(f finding, foreseen managed.Foreseen) (text string, isError bool) {
	switch content := f.object().Object; {
	case f.subject.passes == 0 || f.entry.after == nil:
	case foreseen.Busy:
		return WarningBusy, false
	case f.subject.err != nil && external.IsGuessed(f.subject.err.Error()):
		return "the rest depends on a value that is known only after apply: " + f.subject.err.Error(), false
	case f.subject.err != nil:
		return f.subject.err.Error(), true
	case crossplane.ConditionOf(content, crossplane.TypeSynced).Reason == crossplane.ReasonReconcilePaused:
		return "it is paused, so nothing follows from it", false
	default:
		if _, held, found := strings.Cut(crossplane.ConditionOf(content, crossplane.TypeReady).Message, `. Resource "`); found && len(f.lineage) == 1 {
			return `more may follow, since resource "` + held, false
		}
	}
	return "", false
}

func (o *outcome) plan() *api.Plan {
	plan := &api.Plan{
		TypeMeta: metav1.TypeMeta{APIVersion: api.Group + "/" + api.Version, Kind: api.Kind},
		Summary:  api.Summary{Objects: map[api.Action]int{}, External: map[api.Action]int{}},
		Changes:  []api.Change{}, Errors: o.errors, Warnings: o.warnings,
	}
	for _, c := range slices.SortedFunc(maps.Values(o.changes), func(a, b *located) int {
		return cmp.Or(cmp.Compare(harm(b.Change), harm(a.Change)), slices.Compare(a.line, b.line))
	}) {
		last := len(c.line) - 1
		c.Object = o.objects[c.line[last]]
		for _, at := range c.line[:last] {
			c.Owners = append(c.Owners, o.objects[at])
		}
		if plan.Changes = append(plan.Changes, c.Change); c.Action != api.None {
			plan.Summary.Objects[c.Action]++
		}
		if c.External != nil {
			plan.Summary.External[c.External.Action]++
		}
	}
	for _, r := range o.remarks {
		if message := (api.Message{Object: new(o.objects[r.about]), Text: r.text}); r.isError {
			plan.Errors = append(plan.Errors, message)
		} else {
			plan.Warnings = append(plan.Warnings, message)
		}
	}
	return plan
}

func harm(change api.Change) int {
	switch {
	case change.External != nil && change.External.Destructive():
		return 2
	case change.Destructive():
		return 1
	}
	return 0
}
