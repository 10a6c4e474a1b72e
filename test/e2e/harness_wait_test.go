package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// patience is how long anything is waited for. It is generous, because only a failing test uses it up.
const patience = 3 * time.Minute

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError fails the test unless there is an error that holds all the parts.
func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one with %q", parts)
	}
	wantText(t, err.Error(), parts...)
}

// wantText fails the test unless the text holds all the parts.
func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	noError(t, holdsAll(text, parts))
}

func holdsAll(text string, parts []string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is missing from: %s", part, text)
		}
	}
	return nil
}

// eventually calls check until it returns nil, and otherwise fails the test with the last error.
func eventually(t testing.TB, check func() error) {
	t.Helper()
	eventuallyWithin(t, patience, check)
}

// eventuallyWithin is eventually, for what is slow by design.
func eventuallyWithin(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, limit/450) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", limit, err)
		}
		time.Sleep(pause)
	}
}

// waitFor returns an object once it exists and passes the check, which may be nil.
func (c *testClient) waitFor(t testing.TB, object *unstructured.Unstructured, check func(*unstructured.Unstructured) error) *unstructured.Unstructured {
	t.Helper()
	var current *unstructured.Unstructured
	eventually(t, func() (err error) {
		if current, err = c.tryGet(t, object); err != nil || check == nil {
			return err
		}
		if err := check(current); err != nil {
			return fmt.Errorf("%s: %w\n%s", nameOf(object), err, asYAML(current))
		}
		return nil
	})
	return current
}

// waitCondition returns an object once a condition has the status, and all the parts in its reason or message.
func (c *testClient) waitCondition(t testing.TB, object *unstructured.Unstructured, conditionType, status string, parts ...string) *unstructured.Unstructured {
	t.Helper()
	return c.waitFor(t, object, func(current *unstructured.Unstructured) error {
		condition := conditionOf(current, conditionType)
		if string(condition.Status) != status {
			return fmt.Errorf("%s is %q, want %s", conditionType, condition.Status, status)
		}
		return holdsAll(condition.Reason+": "+condition.Message, parts)
	})
}

// waitField returns an object once fieldOf gives the value.
func (c *testClient) waitField(t testing.TB, object *unstructured.Unstructured, want string, path ...string) *unstructured.Unstructured {
	t.Helper()
	return c.waitFor(t, object, func(current *unstructured.Unstructured) error {
		if got := fieldOf(current, path...); got != want {
			return fmt.Errorf("%s is %q, want %q", strings.Join(path, "."), got, want)
		}
		return nil
	})
}

// waitGone waits until an object no longer exists.
func (c *testClient) waitGone(t testing.TB, object *unstructured.Unstructured) {
	t.Helper()
	resource := c.lastResource(t, object)
	eventually(t, func() error {
		current, err := resource.Get(t.Context(), object.GetName(), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		return fmt.Errorf("%s still exists:\n%s", nameOf(object), asYAML(current))
	})
}

// events returns the events about an object.
func (c *testClient) events(t testing.TB, object *unstructured.Unstructured) []corev1.Event {
	t.Helper()
	list, err := c.typed.CoreV1().Events(object.GetNamespace()).List(t.Context(), metav1.ListOptions{
		FieldSelector: "involvedObject.kind=" + object.GetKind() + ",involvedObject.name=" + object.GetName(),
	})
	noError(t, err)
	return list.Items
}

// waitEvent waits for an event about an object that has all the parts in its type, reason or message.
func (c *testClient) waitEvent(t testing.TB, object *unstructured.Unstructured, parts ...string) {
	t.Helper()
	eventually(t, func() error {
		var seen []string
		for _, event := range c.events(t, object) {
			text := event.Type + " " + event.Reason + ": " + event.Message
			if holdsAll(text, parts) == nil {
				return nil
			}
			seen = append(seen, text)
		}
		return fmt.Errorf("%s has no event with %q, only %q", nameOf(object), parts, seen)
	})
}

// fieldOf returns a field as text, and "" if it is not set.
func fieldOf(object *unstructured.Unstructured, path ...string) string {
	value, found, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	if !found || value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// conditionOf returns a condition, which is empty if the object does not have it.
func conditionOf(object *unstructured.Unstructured, conditionType string) metav1.Condition {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		content, _ := item.(map[string]any)
		if condition := (&unstructured.Unstructured{Object: content}); fieldOf(condition, "type") == conditionType {
			return metav1.Condition{
				Type: conditionType, Status: metav1.ConditionStatus(fieldOf(condition, "status")),
				Reason: fieldOf(condition, "reason"), Message: fieldOf(condition, "message"),
			}
		}
	}
	return metav1.Condition{}
}

func asYAML(object *unstructured.Unstructured) string {
	object = object.DeepCopy()
	object.SetManagedFields(nil)
	text, _ := yaml.Marshal(object.Object) // It was decoded from JSON.
	return string(text)
}
