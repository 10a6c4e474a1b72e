package server

import (
	"fmt"
	"net/url"
)

// Services returns the host and port at which a Service answers. It stands in for a kind that is not served.
type Services func(namespace, name string, port int32) (address string, err error)

// ResolveEndpoint is how the API server finds a webhook or an aggregated API.
func (s Services) ResolveEndpoint(namespace, name string, port int32) (*url.URL, error) {
	if s == nil {
		return nil, fmt.Errorf("this plane has no Services, so it cannot reach %s/%s: give a url instead", namespace, name)
	}
	address, err := s(namespace, name, port)
	if err != nil {
		return nil, err
	}
	return &url.URL{Scheme: "https", Host: address}, nil
}
