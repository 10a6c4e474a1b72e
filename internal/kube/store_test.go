package kube

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

// However the watch and the answers to requests interleave, the cache never goes back in time, is never behind an
// answer, and ends as the server does.
func TestStoreUnderAnyInterleaving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type event struct {
			object  *unstructured.Unstructured
			deleted bool
		}
		s := newStore(SecretKind, Mapping{}, &topics{})
		s.lookUp(everything, "", "")
		var live *unstructured.Unstructured
		var unwatched, unanswered []event
		var version, floor uint64
		key := objectKey{name: "x"}
		watch := func() {
			if next := unwatched[0]; next.deleted {
				_ = s.Delete(next.object)
			} else {
				_ = s.Update(next.object)
			}
			floor, unwatched = max(floor, versionOf(unwatched[0].object)), unwatched[1:]
		}
		write := func(deleted bool) {
			version++
			object := Ref{Name: "x"}.Empty()
			object.SetResourceVersion(fmt.Sprint(version))
			if object.SetUID(types.UID(fmt.Sprint(version))); live != nil {
				object.SetUID(live.GetUID())
			}
			unwatched, unanswered = append(unwatched, event{object, deleted}), append(unanswered, event{object, deleted})
			if live = object; deleted {
				live = nil
			}
		}

		t.Repeat(map[string]func(*rapid.T){
			"write":  func(*rapid.T) { write(false) },
			"delete": func(*rapid.T) { write(live != nil) },
			"watch": func(*rapid.T) {
				if len(unwatched) > 0 {
					watch()
				}
			},
			"relist": func(*rapid.T) {
				var items []any
				if live != nil {
					items = append(items, live)
				}
				_ = s.Replace(items, fmt.Sprint(version))
				unwatched, floor = nil, version
			},
			"answer": func(t *rapid.T) {
				if len(unanswered) == 0 {
					return
				}
				answer := rapid.SampledFrom(unanswered).Draw(t, "answer")
				if !answer.deleted {
					s.putAhead(answer.object)
					floor = max(floor, versionOf(answer.object))
					return
				}
				s.removeAhead(answer.object)
				if cached := s.get(key); cached != nil && cached.GetUID() == answer.object.GetUID() {
					t.Fatalf("a deleted object is still cached")
				}
			},
			"": func(t *rapid.T) {
				cached := s.get(key)
				if cached != nil && versionOf(cached) < floor {
					t.Fatalf("the cache has version %d, after %d", versionOf(cached), floor)
				}
				if listed := s.lookUp(everything, "", ""); (cached != nil) != (len(listed) == 1) {
					t.Fatalf("the index has %d objects, and the cache %v", len(listed), cached)
				}
			},
		})
		for len(unwatched) > 0 {
			watch()
		}
		if s.get(key) != live || live == nil && len(s.entries) > 0 {
			t.Fatalf("the cache ends with %v, and the server with %v", s.entries, live)
		}
	})
}
