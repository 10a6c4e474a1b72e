package kube

import (
	"context"
	"encoding/json"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Allowed asks the API server whether a user may do something to an object, or with no name, to all of its kind.
// For a kind that is not served, it takes the right over the whole group.
func (c *Client) Allowed(ctx context.Context, user authenticationv1.UserInfo, verb string, ref Ref) (bool, error) {
	attributes := &authorizationv1.ResourceAttributes{Verb: verb, Group: ref.Kind.Group, Resource: "*", Namespace: ref.Namespace, Name: ref.Name}
	if mapping, err := c.Mapping(ctx, ref.Kind); err == nil {
		attributes.Resource = mapping.Resource.Resource
	} else if !IsNotServed(err) {
		return false, err
	}
	review := authorizationv1.SubjectAccessReview{
		TypeMeta: metav1.TypeMeta{APIVersion: authorizationv1.SchemeGroupVersion.String(), Kind: "SubjectAccessReview"},
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user.Username, UID: user.UID, Groups: user.Groups, ResourceAttributes: attributes, Extra: map[string]authorizationv1.ExtraValue{},
		},
	}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	body, err := json.Marshal(review)
	if err == nil {
		reviews := Mapping{Resource: authorizationv1.SchemeGroupVersion.WithResource("subjectaccessreviews")}
		body, err = c.request("POST", reviews, "").Body(body).DoRaw(ctx)
	}
	// Decoding into the question would write to the user's groups, which other requests share.
	var answer authorizationv1.SubjectAccessReview
	if err == nil {
		err = json.Unmarshal(body, &answer)
	}
	if err != nil {
		return false, fmt.Errorf("cannot check the rights of %s: %w", user.Username, err)
	}
	return answer.Status.Allowed, nil
}
