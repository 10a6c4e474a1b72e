package view

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/web/inventory"
)

const rowsOnAPage = 50

// Resources is a page of the list of claims and composite resources, or of those of one class.
type Resources struct {
	Paged[*inventory.Row]
	// Tally counts what matches all of the query but its state.
	Tally    Tally              `json:"tally"`
	Coverage inventory.Coverage `json:"coverage"`
}

// Resources is a Page. Its query has class, kind (as KIND.GROUP), q for the words to search for, state and page.
func (v *Viewer) Resources(ctx context.Context, query url.Values, show func(Resources, error)) {
	classes := []inventory.Class{inventory.Claim, inventory.Composite}
	if class := inventory.Class(query.Get("class")); slices.Contains(judged, class) {
		classes = []inventory.Class{class}
	}
	v.follow(ctx, classes, func() {
		coverage := v.inventory.Coverage(classes...)
		found := search(v.inventory.Rows(classes...), query)
		found.Coverage = coverage
		show(found, nil)
	})
}

func search(rows []inventory.Row, query url.Values) (found Resources) {
	words, state, kind := wordsOf(query), query.Get("state"), query.Get("kind")
	var matches []*inventory.Row
	for i := range rows {
		row := &rows[i]
		if !hasAll(row.Words, words) || kind != "" && row.GroupVersionKind().GroupKind().String() != kind {
			continue
		}
		if found.Tally.add(row.State); state == "" || state == string(row.State) {
			matches = append(matches, row)
		}
	}
	slices.SortFunc(matches, byName)
	found.Paged = pageOf(matches, query, rowsOnAPage)
	return found
}

func wordsOf(query url.Values) []string { return strings.Fields(strings.ToLower(query.Get("q"))) }

func hasAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func byName(a, b *inventory.Row) int {
	if order := cmp.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
}
