package view

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/trace"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

// Bounds of the overview.
const (
	mostProblems = 20
	mostNamed    = 4
	mostWaiting  = 6
	mostKinds    = 8
)

// Overview says what is unhealthy, and why.
type Overview struct {
	Classes map[inventory.Class]Tally `json:"classes"`
	// Unseen are the classes of which the user may list no kind.
	Unseen []inventory.Class `json:"unseen,omitempty"`
	// Tally counts an object and all that it is made of as one.
	Tally Tally `json:"tally"`
	// Problems are those that affect most, of so many Causes.
	Problems []Problem          `json:"problems"`
	Causes   int                `json:"causes"`
	Waiting  []*inventory.Row   `json:"waiting"`
	Kinds    []KindTally        `json:"kinds"`
	Coverage inventory.Coverage `json:"coverage"`
}

// A Problem is one cause, and what it holds up.
type Problem struct {
	Finding trace.Finding `json:"finding"`
	// Affected are the first of so many.
	Affected []*inventory.Row `json:"affected"`
	Count    int              `json:"count"`
}

// A KindTally is that of one kind.
type KindTally struct {
	cause.Object
	Class inventory.Class `json:"class"`
	Tally Tally           `json:"tally"`
}

// Overview is a Page.
func (v *Viewer) Overview(ctx context.Context, _ url.Values, show func(Overview, error)) {
	var known explanations
	v.follow(ctx, judged, func() {
		coverage := v.inventory.Coverage(judged...)
		overview := summarise(v.inventory.Rows(judged...))
		for _, class := range judged {
			if c := v.inventory.Coverage(class); c.Refused > 0 && c.Listed == 0 {
				overview.Unseen = append(overview.Unseen, class)
			}
		}
		if overview.Coverage = coverage; coverage.Failure == "" {
			known = v.explain(ctx, overview.Problems, known)
		}
		show(overview, nil)
	})
}

func summarise(rows []inventory.Row) Overview {
	o := Overview{Classes: map[inventory.Class]Tally{}, Problems: []Problem{}, Waiting: []*inventory.Row{}, Kinds: tallyKinds(rows)}
	for i := range rows {
		tally := o.Classes[rows[i].Class]
		tally.add(rows[i].State)
		o.Classes[rows[i].Class] = tally
	}
	rows = topmost(rows)
	o.Tally = tallyOf(rows)
	byCause := map[cause.Cause][]*inventory.Row{}
	for i := range rows {
		switch row := &rows[i]; row.State {
		case trace.Stuck:
			key := cause.Cause{Reason: row.Reason, About: row.About}
			byCause[key] = append(byCause[key], row)
		case trace.Waiting:
			o.Waiting = append(o.Waiting, row)
		}
	}
	for _, affected := range byCause {
		slices.SortFunc(affected, byName)
		finding := trace.Finding{Reason: affected[0].Reason, About: affected[0].About, Summary: affected[0].Summary}
		o.Problems = append(o.Problems, Problem{Finding: finding, Affected: first(affected, mostNamed), Count: len(affected)})
	}
	slices.SortFunc(o.Problems, func(a, b Problem) int { return cmp.Or(b.Count-a.Count, byName(a.Affected[0], b.Affected[0])) })
	slices.SortFunc(o.Waiting, func(a, b *inventory.Row) int { return cmp.Or(cmp.Compare(a.Created, b.Created), byName(a, b)) })
	o.Causes, o.Problems, o.Waiting = len(o.Problems), first(o.Problems, mostProblems), first(o.Waiting, mostWaiting)
	return o
}

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// topmost leaves out the composite resources whose claim or owner is listed, and is in the same state.
func topmost(rows []inventory.Row) []inventory.Row {
	owners, claims := make(map[types.UID]trace.State, len(rows)), map[cause.Object]trace.State{}
	for i := range rows {
		switch row := &rows[i]; row.Class {
		case inventory.Composite:
			owners[row.UID] = row.State
		case inventory.Claim:
			claims[cause.Object{Kind: row.Kind, Namespace: row.Namespace, Name: row.Name}] = row.State
		}
	}
	return slices.DeleteFunc(rows, func(row inventory.Row) bool {
		return row.Class == inventory.Composite && (owners[row.Owner] == row.State || claims[row.Claim] == row.State)
	})
}

func tallyKinds(rows []inventory.Row) []KindTally {
	byKind := map[cause.Object]KindTally{}
	for i := range rows {
		if row := &rows[i]; row.Class != inventory.Package && row.Class != inventory.Definition && row.Claim.Name == "" {
			kind := cause.Object{APIVersion: row.APIVersion, Kind: row.Kind}
			tally := byKind[kind].Tally
			tally.add(row.State)
			byKind[kind] = KindTally{kind, row.Class, tally}
		}
	}
	kinds := slices.AppendSeq([]KindTally{}, maps.Values(byKind))
	slices.SortFunc(kinds, func(a, b KindTally) int {
		return cmp.Or(b.Tally.total()-a.Tally.total(), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
	})
	return first(kinds, mostKinds)
}

// explanations are the root causes of rows, as those were when they were looked into.
type explanations map[inventory.Row]explanation

type explanation struct {
	finding trace.Finding
	at      time.Time
}

// explain follows the first object of each problem to its root cause. One that it cannot keeps what the row says.
func (v *Viewer) explain(ctx context.Context, problems []Problem, known explanations) explanations {
	connect := sync.OnceValues(func() (*trace.Client, error) { return trace.Connect(v.config) })
	found := make([]explanation, len(problems))
	var looking errgroup.Group
	looking.SetLimit(trace.DefaultConcurrency)
	for i, problem := range problems {
		if found[i] = known[*problem.Affected[0]]; time.Since(found[i].at) < recheck {
			continue
		}
		found[i] = explanation{problem.Finding, time.Now()}
		looking.Go(func() error {
			client, err := connect()
			if err != nil {
				return err
			}
			seen, err := v.inspect(ctx, client, problem.Affected[0].Object)
			if err == nil && seen.diagnosis.State == trace.Stuck {
				found[i].finding = seen.diagnosis.Causes[0]
			}
			return err
		})
	}
	_ = looking.Wait() // The object's own page shows the error.
	known = explanations{}
	for i := range problems {
		problems[i].Finding, known[*problems[i].Affected[0]] = found[i].finding, found[i]
	}
	return known
}
