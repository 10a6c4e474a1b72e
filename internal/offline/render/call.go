package render

import (
	"context"
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/protojson"
)

// Call runs one function once, on a RunFunctionRequest in its JSON form, and returns the RunFunctionResponse.
// An input that can never work is a fatal result, as it is over the protocol.
func (f *Functions) Call(ctx context.Context, name string, encoded any) (function.Object, error) {
	content, isObject := encoded.(function.Object)
	if !isObject {
		return nil, errors.New("the request must be an object, with fields such as input, observed and desired")
	}
	request, input, err := protojson.DecodeRequest(content)
	if err != nil {
		return nil, fmt.Errorf("this is not a RunFunctionRequest: %w", err)
	}
	found, err := f.Function(ctx, name, input)
	if err != nil {
		return nil, err
	}
	var response *function.Response
	if runner, err := found.Compile(input); err != nil {
		response = function.PassThrough(request).Fail(err)
	} else if response, err = runner.Run(ctx, request); err != nil {
		return nil, fmt.Errorf("cannot run function %s: %w", name, err)
	}
	answer := protojson.EncodeResponse(response)
	if tag := function.Field[string](content, "meta", "tag"); tag != "" {
		function.Overlay(answer, function.Object{"meta": function.Object{"tag": tag}})
	}
	return answer, nil
}
